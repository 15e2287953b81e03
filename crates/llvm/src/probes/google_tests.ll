declare i64 @"\01_ZN7testing8UnitTest11GetInstanceEv"()
declare i64 @"\01_ZNK7testing8UnitTest17current_test_infoEv"(i64)
declare zeroext i1 @"\01_ZN7testing4Test15HasFatalFailureEv"()
declare zeroext i1 @"\01_ZN7testing4Test18HasNonfatalFailureEv"()

define internal void @runsayer.begin_test() ATTRIBUTES {
  %all = call i64 @"\01_ZN7testing8UnitTest11GetInstanceEv"()
  %test = call i64 @"\01_ZNK7testing8UnitTest17current_test_infoEv"(i64 %all)
  BEGIN
  ret void
}

define internal void @runsayer.end_test() ATTRIBUTES {
  %fatal = call zeroext i1 @"\01_ZN7testing4Test15HasFatalFailureEv"()
  %mild = call zeroext i1 @"\01_ZN7testing4Test18HasNonfatalFailureEv"()
  %either = or i1 %fatal, %mild
  %failed = zext i1 %either to i64
  %is_skipped = IS_SKIPPED
  %skipped = zext i1 %is_skipped to i64
  END
  ret void
}
