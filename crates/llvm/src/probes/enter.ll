  %slot = getelementptr SLOTS, SLOTS* @runsayer.functions, i64 0, i64 %p0
  %on = load i64, i64* %slot
  store i64 %on, i64* %frame
  %details = getelementptr i64, i64* %frame, i64 1
  store i64 0, i64* %details
