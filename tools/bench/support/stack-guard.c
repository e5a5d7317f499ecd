// The wasm32 compiler-rt of Debian refers to these, and its wasi-libc has neither.
unsigned long __stack_chk_guard = 1;
void __stack_chk_fail(void) { __builtin_trap(); }
