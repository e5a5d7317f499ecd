// Compares what each package exports with its report in docs/api, so that no change to a public API goes unseen.
// With `--update` it rewrites the reports.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { entryPoints, workspacePackages } from "../../build/packages.mjs";

const reportFolder = fileURLToPath(new URL("../../../docs/api", import.meta.url));
const reportTempFolder = fileURLToPath(new URL("../dist/api", import.meta.url));
const updates = process.argv.includes("--update");
const QUIET = { default: { logLevel: "none" } };

function matchesReport(folder, { specifier, types }) {
  const compilerOptions = { target: "es2023", module: "nodenext", strict: true, skipLibCheck: true, types: [] };
  const configuration = ExtractorConfig.prepare({
    packageJsonFullPath: join(folder, "package.json"),
    configObject: {
      projectFolder: folder,
      mainEntryPointFilePath: types,
      newlineKind: "lf",
      compiler: { overrideTsconfig: { compilerOptions, files: [types] } },
      apiReport: {
        enabled: true,
        reportFileName: specifier.replace("@ordo/", "").replaceAll("/", "-"),
        reportFolder,
        reportTempFolder,
        // A type that is not exported is still part of the API of whatever mentions it.
        includeForgottenExports: true,
      },
      messages: { extractorMessageReporting: QUIET, tsdocMessageReporting: QUIET },
    },
  });
  const messageCallback = (message) => {
    message.handled = message.logLevel !== "error";
  };
  const result = Extractor.invoke(configuration, { localBuild: updates, messageCallback });
  return result.errorCount === 0 && (updates || !result.apiReportChanged);
}

mkdirSync(reportFolder, { recursive: true });
for (const entry of workspacePackages()) {
  for (const point of entryPoints(entry)) {
    if (matchesReport(entry.folder, point)) continue;
    console.error(`error: the API of ${point.specifier} is not the one in docs/api`);
    console.error("note: if the change is meant, run `npm run api -- --update` and add a changeset");
    process.exitCode = 1;
  }
}
