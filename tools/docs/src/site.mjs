// Builds one site, in tools/docs/dist/site, from the types and comments of every library, with the playground.
// A warning fails it.
import { mkdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Application } from "typedoc";
import { entryPoints, workspacePackages } from "../../build/packages.mjs";
import { buildPlayground } from "../../playground/build.mjs";

const place = (path) => fileURLToPath(new URL(`../dist/${path}`, import.meta.url));
const points = workspacePackages(["packages"]).flatMap(entryPoints);
const files = points.map(({ types }) => types);
const compilerOptions = { target: "es2023", module: "nodenext", strict: true, skipLibCheck: true, types: [] };

mkdirSync(place(""), { recursive: true });
writeFileSync(place("tsconfig.json"), JSON.stringify({ compilerOptions, files }));

const options = {
  name: "Ordo",
  entryPoints: files,
  tsconfig: place("tsconfig.json"),
  readme: "none",
  navigationLinks: { Playground: "playground/index.html" },
  disableSources: true,
};
const application = await Application.bootstrap({ ...options, excludePrivate: true });
const project = await application.convert();
if (project !== undefined) {
  for (const module of project.children) {
    const { fileName } = project.getSymbolIdFromReflection(module);
    module.name = points.find(({ types }) => types === fileName)?.specifier ?? module.name;
  }
  application.validate(project);
  await application.generateDocs(project, place("site"));
  await buildPlayground(place("site/playground"));
}
if (application.logger.hasErrors() || application.logger.hasWarnings()) process.exitCode = 1;
