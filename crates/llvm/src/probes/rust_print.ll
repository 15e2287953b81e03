; A fmt::Arguments is a template and its values, or a text and twice its length plus one.
define internal RESULT NAME(RECEIVERptr %template, ptr %values) uwtable {
entry:
  %length_at = alloca i64
  WRITER
  %is_idle = icmp eq i64 %writer, 0
  br i1 %is_idle, label %print, label %check
check:
  %tagged = ptrtoint ptr %values to i64
  %is_text = trunc i64 %tagged to i1
  br i1 %is_text, label %plain, label %formatted
plain:
  %plain_length = lshr i64 %tagged, 1
  %write_at = inttoptr i64 %writer to ptr
  %plain_table = load ptr, ptr %write_at
  %slot = getelementptr ptr, ptr %plain_table, i64 3
  %write = load ptr, ptr %slot
  %is_lost = call i1 %write(ptr %write_at, ptr %template, i64 %plain_length)
  br label %written
formatted:
  %is_missing = icmp eq ptr FORMAT, null
  br i1 %is_missing, label %unknown, label %format
unknown:
  UNKNOWN
  br label %print
format:
  %data = inttoptr i64 %writer to ptr
  %table = load ptr, ptr %data
  %has_failed = call i1 FORMAT(ptr %data, ptr %table, ptr %template, ptr %values)
  br label %written
written:
  %room = ptrtoint ptr %length_at to i64
  TEXT
  %length = load i64, ptr %length_at
  %twice = shl i64 %length, 1
  %tag = or i64 %twice, 1
  %text = inttoptr i64 %start to ptr
  %text_length = inttoptr i64 %tag to ptr
  br label %print
print:
  %first = phi ptr [ %template, %entry ], [ %template, %unknown ], [ %text, %written ]
  %second = phi ptr [ %values, %entry ], [ %values, %unknown ], [ %text_length, %written ]
  KEEPcall RESULT CALLEE(RECEIVERptr %first, ptr %second)
  ret VALUE
}
