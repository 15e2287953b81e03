; The stream may take fewer bytes than it is given.
define internal { i64, ptr } NAME(ptr %self, ptr %bytes, i64 %length) uwtable {
  %result = call { i64, ptr } CALLEE(ptr %self, ptr %bytes, i64 %length)
  %tag = extractvalue { i64, ptr } %result, 0
  %content = extractvalue { i64, ptr } %result, 1
  %has_failed = trunc i64 %tag to i1
  %count = ptrtoint ptr %content to i64
  %taken = select i1 %has_failed, i64 0, i64 %count
  %start = ptrtoint ptr %bytes to i64
  BYTES
  ret { i64, ptr } %result
}
