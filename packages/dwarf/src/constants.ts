// The numbers of DWARF 5, by their names in the standard without the prefix.

// biome-ignore format: a table
export const Tag = {
  array_type: 0x01, class_type: 0x02, enumeration_type: 0x04, formal_parameter: 0x05, imported_declaration: 0x08,
  lexical_block: 0x0b, member: 0x0d, pointer_type: 0x0f, reference_type: 0x10, compile_unit: 0x11, string_type: 0x12,
  structure_type: 0x13, subroutine_type: 0x15, typedef: 0x16, union_type: 0x17, unspecified_parameters: 0x18,
  variant: 0x19, common_block: 0x1a, inheritance: 0x1c, inlined_subroutine: 0x1d, module: 0x1e, ptr_to_member_type: 0x1f,
  set_type: 0x20, subrange_type: 0x21, base_type: 0x24, const_type: 0x26, enumerator: 0x28, subprogram: 0x2e,
  template_type_parameter: 0x2f, template_value_parameter: 0x30, variant_part: 0x33, variable: 0x34, volatile_type: 0x35,
  restrict_type: 0x37, namespace: 0x39, imported_module: 0x3a, unspecified_type: 0x3b, rvalue_reference_type: 0x42,
  atomic_type: 0x47, immutable_type: 0x4b, GNU_template_template_param: 0x4106, GNU_template_parameter_pack: 0x4107,
} as const;

// biome-ignore format: a table
export const Attribute = {
  location: 0x02, name: 0x03, byte_size: 0x0b, bit_size: 0x0d, stmt_list: 0x10, low_pc: 0x11, high_pc: 0x12,
  language: 0x13, discr: 0x15, discr_value: 0x16, import: 0x18, comp_dir: 0x1b, const_value: 0x1c, containing_type: 0x1d,
  inline: 0x20, lower_bound: 0x22, producer: 0x25, prototyped: 0x27, upper_bound: 0x2f, abstract_origin: 0x31,
  accessibility: 0x32, artificial: 0x34, calling_convention: 0x36, count: 0x37, data_member_location: 0x38,
  decl_file: 0x3a, decl_line: 0x3b, declaration: 0x3c, encoding: 0x3e, external: 0x3f, frame_base: 0x40,
  specification: 0x47, type: 0x49, virtuality: 0x4c, vtable_elem_location: 0x4d, ranges: 0x55, call_column: 0x57,
  call_file: 0x58, call_line: 0x59, main_subprogram: 0x6a, data_bit_offset: 0x6b, enum_class: 0x6d, linkage_name: 0x6e,
  noreturn: 0x87, alignment: 0x88, export_symbols: 0x89, GNU_vector: 0x2107,
} as const;

// biome-ignore format: a table
export const Form = {
  addr: 0x01, data4: 0x06, string: 0x08, sdata: 0x0d, udata: 0x0f, ref4: 0x13, sec_offset: 0x17, exprloc: 0x18,
  flag_present: 0x19,
} as const;

// biome-ignore format: a table
export const Op = {
  addr: 0x03, deref: 0x06, const4u: 0x0c, const8u: 0x0e, constu: 0x10, consts: 0x11, dup: 0x12, and: 0x1a, minus: 0x1c,
  mul: 0x1e, neg: 0x1f, not: 0x20, or: 0x21, plus: 0x22, plus_uconst: 0x23, shl: 0x24, shra: 0x26, xor: 0x27, reg0: 0x50,
  breg0: 0x70, regx: 0x90, fbreg: 0x91, bregx: 0x92, piece: 0x93, deref_size: 0x94, form_tls_address: 0x9b,
  call_frame_cfa: 0x9c, implicit_value: 0x9e, stack_value: 0x9f,
} as const;

/** Numbers names from 1. */
const inOrder = (prefix: string, names: string): ReadonlyMap<string | undefined, number> =>
  new Map(names.split(/\s+/).map((name, index) => [prefix + name, index + 1]));

export const ENCODINGS: ReadonlyMap<string | undefined, number> = inOrder(
  "DW_ATE_",
  `address boolean complex_float float signed signed_char unsigned unsigned_char imaginary_float packed_decimal
   numeric_string edited signed_fixed unsigned_fixed decimal_float UTF UCS ASCII`,
);

export const LANGUAGES: ReadonlyMap<string | undefined, number> = inOrder(
  "DW_LANG_",
  `C89 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 Java C99 Ada95 Fortran95 PLI ObjC
   ObjC_plus_plus UPC D Python OpenCL Go Modula3 Haskell C_plus_plus_03 C_plus_plus_11 OCaml Rust C11 Swift Julia Dylan
   C_plus_plus_14 Fortran03 Fortran08 RenderScript BLISS Kotlin Zig Crystal - C_plus_plus_17 C_plus_plus_20 C17`,
);
