// The page of `-print-html` by itself. It needs nothing of Node, so a browser can make it too.
export { describeCompilation } from "./html/page.ts";
