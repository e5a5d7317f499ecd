import { loadProject, type Project } from "@ordo/driver/node";

/** Every first-party plugin and the host as target, whatever the working directory: options for the driver. */
export function loadToolchain(): Promise<Project> {
  const folder = new URL("..", import.meta.url);
  return loadProject({ folder });
}
