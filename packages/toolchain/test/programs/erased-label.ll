; The address of a block that no jump reaches is neither null nor that of another block, in data as in code.
@labels = constant [3 x ptr] [ptr blockaddress(@main, %first), ptr blockaddress(@main, %second), ptr blockaddress(@main, %never)]
@index = global i32 0

define i32 @main() {
entry:
  %i = load volatile i32, ptr @index
  %at = getelementptr ptr, ptr @labels, i32 %i
  %label = load ptr, ptr %at
  %erased = load ptr, ptr getelementptr (ptr, ptr @labels, i32 2)
  %later = getelementptr ptr, ptr %at, i32 2
  %stored = load volatile ptr, ptr %later
  indirectbr ptr %label, [label %first, label %second]

first:
  %isSame = icmp eq ptr %label, %stored
  %isNull = icmp eq ptr %stored, null
  %differs = icmp ne ptr %stored, %erased
  %either = or i1 %isSame, %isNull
  %any = or i1 %either, %differs
  %status = zext i1 %any to i32
  ret i32 %status

second:
  ret i32 2

never:
  ret i32 3
}
