// Modules that are large in one direction each. Generated code looks like this, and finds any step that is quadratic.

const repeat = (count: number, line: (i: number) => string): string =>
  Array.from({ length: count }, (_, i) => line(i)).join("\n");

const list = (count: number, item: (i: number) => string): string => repeat(count, item).replaceAll("\n", ", ");

/** For each shape, the text of a module with `n` of its parts. */
export const SHAPES: Readonly<Record<string, (n: number) => string>> = {
  "early exits": (n) => `declare i1 @test(i32)
define i32 @f(i32 %x) {
  br label %b0
${repeat(n, (i) => `b${i}:\n  %v${i} = add i32 %x, ${i}\n  %c${i} = call i1 @test(i32 %v${i})\n  br i1 %c${i}, label %join, label %b${i + 1}`)}
b${n}:
  ret i32 0
join:
  %r = phi i32 ${list(n, (i) => `[%v${i}, %b${i}]`)}
  ret i32 %r
}`,

  "cases of a switch": (n) => `declare i32 @step(i32)
define i32 @f(i32 %x) {
entry:
  switch i32 %x, label %join [${repeat(n, (i) => `i32 ${i * 3}, label %b${i}`)}]
${repeat(n, (i) => `b${i}:\n  %s${i} = call i32 @step(i32 ${i})\n  %v${i} = xor i32 %s${i}, ${i}\n  br label %join`)}
join:
  %r = phi i32 [0, %entry], ${list(n, (i) => `[%v${i}, %b${i}]`)}
  ret i32 %r
}`,

  "states of a machine": (n) => `define i32 @f(ptr %code) {
entry:
  %sum = alloca i32
  store i32 0, ptr %sum
  br label %next
next:
  %op = load volatile i32, ptr %code
  switch i32 %op, label %done [${repeat(n, (i) => `i32 ${i}, label %b${i}`)}]
${repeat(n, (i) => `b${i}:\n  %a${i} = load i32, ptr %sum\n  %v${i} = mul i32 %a${i}, ${2 * i + 3}\n  store i32 %v${i}, ptr %sum\n  br label %next`)}
done:
  %r = load i32, ptr %sum
  ret i32 %r
}`,

  "invokes of one landing pad": (n) => `declare void @step(i32)
declare i32 @__gxx_personality_v0(...)
define void @f() personality ptr @__gxx_personality_v0 {
  %at = alloca i32
  br label %b0
${repeat(n, (i) => `b${i}:\n  store i32 ${i}, ptr %at\n  invoke void @step(i32 ${i}) to label %b${i + 1} unwind label %pad`)}
b${n}:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  %where = load i32, ptr %at
  call void @step(i32 %where)
  resume { ptr, i32 } %e
}`,

  "diamonds in a row": (n) => `declare void @step(i32)
define void @f(ptr %p) {
  br label %b0
${repeat(n, (i) => `b${i}:\n  %x${i} = load i32, ptr %p\n  %c${i} = icmp ult i32 %x${i}, ${i}\n  br i1 %c${i}, label %t${i}, label %b${i + 1}\nt${i}:\n  call void @step(i32 %x${i})\n  br label %b${i + 1}`)}
b${n}:
  ret void
}`,

  "rungs of a ladder": (n) => `define void @f(ptr %p) {
${repeat(n, (i) => `b${i}:\n  %c${i} = load volatile i1, ptr %p\n  br i1 %c${i}, label %e${i}, label %b${i + 1}\ne${i}:\n  br label %e${i + 1}`)}
b${n}:
  ret void
e${n}:
  store volatile i1 0, ptr %p
  ret void
}`,

  "loops in a row": (n) => `define void @f(ptr %p, i64 %n) {
  br label %e0
${repeat(n >> 2, (i) => `e${i}:\n  br label %b${i}\nb${i}:\n  %i${i} = phi i64 [0, %e${i}], [%j${i}, %b${i}]\n  %a${i} = getelementptr i32, ptr %p, i64 %i${i}\n  store volatile i32 ${i}, ptr %a${i}\n  %j${i} = add i64 %i${i}, 1\n  %c${i} = icmp ult i64 %j${i}, %n\n  br i1 %c${i}, label %b${i}, label %e${i + 1}`)}
e${n >> 2}:
  ret void
}`,

  "escaping locals": (n) => `declare void @step(ptr)
define void @f() {
${repeat(n, (i) => `  %a${i} = alloca i32`)}
${repeat(n, (i) => `  call void @llvm.lifetime.start.p0(ptr %a${i})\n  store i32 ${i}, ptr %a${i}\n  call void @step(ptr %a${i})\n  call void @llvm.lifetime.end.p0(ptr %a${i})`)}
  ret void
}
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)`,

  "values live at once": (n) => `declare i32 @step(i32)
define void @f() {
${repeat(n, (i) => `  %v${i} = call i32 @step(i32 ${i})`)}
${repeat(n, (i) => `  call i32 @step(i32 %v${i})`)}
  ret void
}`,

  "calls to inline": (n) => `define internal i32 @step(ptr %p, i32 %x) {
  %c = icmp sgt i32 %x, 0
  br i1 %c, label %then, label %done
then:
  store volatile i32 %x, ptr %p
  br label %done
done:
  %r = load volatile i32, ptr %p
  ret i32 %r
}
define i32 @f(ptr %p, i32 %v0) {
${repeat(n, (i) => `  %v${i + 1} = call i32 @step(ptr %p, i32 %v${i})`)}
  ret i32 %v${n}
}`,

  "a chain of calls": (n) => `declare i32 @f${n}(i32)
${repeat(n, (i) => `define ${i === 0 ? "" : "internal "}i32 @f${i}(i32 %x) {\n  %y = call i32 @f${i + 1}(i32 %x)\n  %z = mul i32 %y, %x\n  %r = xor i32 %z, ${i}\n  ret i32 %r\n}`)}`,

  "functions in comdats": (n) => `@table = global [${n} x ptr] [${list(n, (i) => `ptr @f${i}`)}]
${repeat(n, (i) => `$f${i} = comdat any\n@g${i} = internal global i32 ${i}\ndefine linkonce_odr ptr @f${i}() comdat {\n  ret ptr @g${i}\n}`)}`,

  "states with gotos": (n) => `define i32 @f(ptr %p) {
  br label %b0
${repeat(n, (i) => `b${i}:\n  %c${i} = load volatile i8, ptr %p\n  switch i8 %c${i}, label %b${(i * 13 + 5) % n} [i8 0, label %done i8 1, label %b${(i + 1) % n} i8 2, label %b${(i * 7 + 3) % n}]`)}
done:
  ret i32 0
}`,

  "objects released at one exit": (n) => `declare ptr @make(i32)
declare void @release(ptr)
define void @f() {
${repeat(n, (i) => `  %t${i} = alloca ptr\n  store ptr null, ptr %t${i}`)}
  br label %b0
${repeat(n, (i) => `b${i}:\n  %m${i} = call ptr @make(i32 ${i})\n  store ptr %m${i}, ptr %t${i}\n  %c${i} = icmp eq ptr %m${i}, null\n  br i1 %c${i}, label %done, label %b${i + 1}`)}
b${n}:
  br label %done
done:
${repeat(n, (i) => `  %r${i} = load ptr, ptr %t${i}\n  call void @release(ptr %r${i})`)}
  ret void
}`,

  "variables across a switch": (n) => `declare i32 @step(i32)
define i32 @f(ptr %code) {
${repeat(n, (i) => `  %v${i} = alloca i32\n  store i32 0, ptr %v${i}`)}
  br label %next
next:
  %op = load volatile i32, ptr %code
  switch i32 %op, label %done [${repeat(n, (i) => `i32 ${i}, label %b${i}`)}]
${repeat(n, (i) => `b${i}:\n  %a${i} = load i32, ptr %v${(i + 1) % n}\n  %s${i} = call i32 @step(i32 %a${i})\n  store i32 %s${i}, ptr %v${i}\n  br label %next`)}
done:
  %r = load i32, ptr %v0
  ret i32 %r
}`,

  "members of an aggregate": (n) => `define [${n} x i32] @f(ptr %p, i32 %x) {
  %a0 = load [${n} x i32], ptr %p
${repeat(n, (i) => `  %v${i} = extractvalue [${n} x i32] %a${i}, ${(i * 7) % n}\n  %w${i} = mul i32 %v${i}, %x\n  %a${i + 1} = insertvalue [${n} x i32] %a${i}, i32 %w${i}, ${i}`)}
  ret [${n} x i32] %a${n}
}`,

  "fields of a local": (n) => `define i32 @f(ptr %p) {
  %s = alloca [${n} x i32]
${repeat(n, (i) => `  %a${i} = getelementptr i32, ptr %s, i32 ${i}\n  %v${i} = load volatile i32, ptr %p\n  store i32 %v${i}, ptr %a${i}`)}
${repeat(n, (i) => `  %w${i} = load i32, ptr %a${i}\n  store volatile i32 %w${i}, ptr %p`)}
  ret i32 0
}`,
};
