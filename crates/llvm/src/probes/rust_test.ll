define internal void @runsayer.test.NUMBER(PARAMETER) uwtable personality ptr @rust_eh_personality {
  BEGIN
  invoke void TEST(PARAMETER) to label %returned unwind label %panicked
returned:
  RETURNED
  ret void
panicked:
  %pad = landingpad { ptr, i32 } cleanup
  %exception = extractvalue { ptr, i32 } %pad, 0
  PANICKED
  resume { ptr, i32 } %pad
}
