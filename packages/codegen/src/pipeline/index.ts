export { defineMachinePass, type Emission, type MachineDescription, type MachinePass } from "./description.ts";
export { defineTarget } from "./target.ts";
