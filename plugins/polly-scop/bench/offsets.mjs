/** A loop that rotates `count` neighbouring elements, from a base that an outer loop with a call advances. */
export function offsetsKernel(count) {
  const each = (line) => Array.from({ length: count }, (_, n) => line(n)).join("\n");
  return `declare void @opaque()
define void @kernel(ptr %data, i64 %blocks, i64 %lines) {
entry:
  br label %outer
outer:
  %block = phi i64 [ 0, %entry ], [ %block.next, %latch ]
  %base = mul nsw i64 %block, ${64 * count}
  call void @opaque()
  br label %inner
inner:
  %line = phi i64 [ 0, %outer ], [ %line.next, %inner ]
  %skipped = mul nsw i64 %line, ${count}
  %first = add nsw i64 %base, %skipped
${each((n) => `  %i${n} = add nsw i64 %first, ${n}\n  %p${n} = getelementptr i16, ptr %data, i64 %i${n}\n  %v${n} = load i16, ptr %p${n}`)}
${each((n) => `  store i16 %v${(n + 1) % count}, ptr %p${n}`)}
  %line.next = add nsw i64 %line, 1
  %more = icmp slt i64 %line.next, %lines
  br i1 %more, label %inner, label %latch
latch:
  %block.next = add nsw i64 %block, 1
  %again = icmp slt i64 %block.next, %blocks
  br i1 %again, label %outer, label %done
done:
  ret void
}`;
}
