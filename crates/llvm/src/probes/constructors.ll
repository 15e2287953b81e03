; The \01 keeps these apart from the module's own declarations, whose types may differ.
declare i64 @"\01secure_getenv"(i64)
declare i64 @"\01dlopen"(i64, i32)
declare i64 @"\01dlsym"(i64, i64)

define internal void @runsayer.start() ATTRIBUTES {
  %path = call i64 @"\01secure_getenv"(i64 ADDRESS(variable))
  %is_alone = icmp eq i64 %path, 0
  br i1 %is_alone, label %done, label %open
open:
  %runtime = call i64 @"\01dlopen"(i64 %path, i32 2)
  %is_missing = icmp eq i64 %runtime, 0
  br i1 %is_missing, label %done, label %attach
attach:
  %address = call i64 @"\01dlsym"(i64 %runtime, i64 ADDRESS(attach))
  %function = inttoptr i64 %address to ATTACH*
  call void %function(i64 ADDRESS(description), i64 LENGTH, i64 ADDRESS(functions), i64 ADDRESS(probes))
  br label %done
done:
  ret void
}

; glibc calls a constructor with the arguments of main.
define internal void @runsayer.ready(i64 %count, i64 %words) ATTRIBUTES {
  %here = add i64 ADDRESS(probes), 0
  READY
  ret void
}
