// The editor of the IR, which marks an error at its place.
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import type { SourceLocation } from "@ordo/core";
import { basicSetup, EditorView } from "codemirror";

/** A text, and the error in it. */
export class Editor {
  private readonly view: EditorView;

  constructor(parent: HTMLElement, onChange: () => void) {
    const extensions = [
      basicSetup,
      lintGutter(),
      EditorView.contentAttributes.of({ "aria-label": "LLVM IR" }),
      EditorView.updateListener.of(({ docChanged }) => docChanged && onChange()),
    ];
    this.view = new EditorView({ parent, extensions });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  set text(insert: string) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert } });
  }

  clearError(): void {
    this.view.dispatch(setDiagnostics(this.view.state, []));
  }

  markError(message: string, { line, column }: SourceLocation): void {
    const { state } = this.view;
    const { from, to, text } = state.doc.line(Math.min(line, state.doc.lines));
    const start = Math.min(from + column - 1, to);
    const word = /^[^\s,()]*/.exec(text.slice(start - from))![0];
    this.view.dispatch(setDiagnostics(state, [{ from: start, to: start + word.length, severity: "error", message }]));
  }
}
