export {
  defineMachinePass,
  type Emission,
  type MachineDescription,
  type MachinePass,
  type Subtarget,
} from "./description.ts";
export { defineTarget } from "./target.ts";
