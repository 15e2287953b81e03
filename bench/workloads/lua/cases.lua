print(7 // 2, -7 // 2, 7 % -3, 2 ^ 0.5, 7 / 2, math.maxinteger + 1, math.mininteger // -1)

print(1 / 0, -1 / 0, -0.0, 1e308 * 10, 2 ^ 53 + 1, 5e-324, math.tointeger(3.0), math.fmod(-7, 2))

print(0xF0 & 0x3C, 1 << 63, 1 << 64, -1 >> 1, ~0, 5 ~ 3, math.ult(1, -1))

print(tonumber("0x1p4"), tonumber("z", 36), tonumber(" 12 "), tonumber("1e"), "10" + 5, 1 .. 2)

print(("%5d|%-8s|%.3f|%x|%q|%g|%a"):format(42, "ab", math.pi, 255, "a\n\0b", 1e20, 0.5))

print(("one two three"):gsub("(%w+) (%w+)", "%2 %1"))
print(("f(a(b)c)d"):match("%b()"), ("THE (quick) fox"):find("%f[%a]%l+"))

for key, value in ("a=1, b=22, c=333"):gmatch("(%w+)=(%w+)") do print(key, #value) end

print(string.unpack("<i2 >I4 z d", string.pack("<i2 >I4 z d", -2, 70000, "text", 2.5)))

print(#("ab"):rep(50000, ","), ("Hello"):upper():reverse(), ("hello"):sub(-3), ("a"):byte(2))

print(utf8.char(72, 228, 8364, 128512), utf8.len("häßlich"), utf8.len("\xff"))

local t = {}
for i = 1, 500 do t[i] = i * 7919 % 503 end
table.sort(t, function(a, b) return a > b end)
print(table.concat(t, " ", 1, 20))

local t = { 1, 2, 3 }
table.insert(t, 2, 9)
print(table.remove(t, 1), table.unpack(table.move(t, 1, 3, 2)))

local t, count = {}, 0
for i = 1, 2000 do t["k" .. i], t[i + 0.5] = i, i end
for _, value in pairs(t) do count = count + value end
print(count)

local function counter()
  local n = 0
  return function() n = n + 1 return n end
end
local a, b = counter(), counter()
print(a(), a(), b())

local function sum(...) return select("#", ...) == 0 and 0 or (...) + sum(select(2, ...)) end
print(sum(1, 2, 3, 4.5))

local function down(n) if n == 0 then return "done" end return down(n - 1) end
print(down(100000))

local v = setmetatable({}, {
  __add = function(_, n) return n + 1 end,
  __call = function(_, n) return n * 2 end,
  __concat = function() return "joined" end,
  __index = function(_, key) return key .. "?" end,
  __len = function() return 7 end,
})
print(v + 1, v(4), v .. "x", v.name, #v)

for i = 1, 4 do
  if i % 2 == 0 then goto continue end
  print(i)
  ::continue::
end

local squares = coroutine.wrap(function() for i = 1, 5 do coroutine.yield(i * i) end end)
print(squares(), squares(), squares())

local co = coroutine.create(function() print(pcall(function() error(coroutine.yield(1)) end)) end)
print(coroutine.resume(co))
print(coroutine.resume(co, "thrown"))
print(coroutine.status(co), coroutine.resume(co))

local caught = 0
for i = 1, 2000 do caught = caught + (pcall(error, i) and 0 or 1) end
print(caught)

print(xpcall(function() return nil + 1 end, function(message) return #message > 0 end))

print(pcall(table.sort, { 3, 1, 2 }, function() error({}, 0) end) == false)

local function deep() return 1 + deep() end
print(pcall(deep))

local function nest() return (("x"):gsub(".", nest)) end
print(pcall(nest))

print(load("return " .. ("("):rep(300) .. "1" .. (")"):rep(300), "=nested"))

print(load(string.dump(function(n) return n * 3 end, true), "dumped", "b")(14))

do
  local _ <close> = setmetatable({}, { __close = function() print("closed") end })
  setmetatable({}, { __gc = function() print("collected") end })
end
collectgarbage()

collectgarbage("generational")
local weak = setmetatable({}, { __mode = "v" })
for i = 1, 5000 do weak[i] = { i } end
collectgarbage()
print(next(weak))

local lines = 0
debug.sethook(function() lines = lines + 1 end, "l")
for _ = 1, 10 do math.abs(-1) end
debug.sethook()
print(lines, debug.getinfo(1, "l").currentline)

math.randomseed(42)
print(math.random(1000), math.random(), os.date("!%Y-%m-%d", 86400 * 365))

print(io.open("/no/such/file"))
print(os.rename("/no/such/file", "/no/such/other"))

io.stderr:write("to stderr\n")
io.write("no newline")
os.exit(3)

print("before")
error("uncaught")

local t = nil
print(t.field)

print("never closed"
