-- Spends its time in the interpreter's small C functions, for as many rounds as its argument says.
-- It allocates little, so that few calls go to the C library, which only uftrace traces.

local rounds = tonumber((...))
local text = "the quick brown fox jumps over the lazy dog"
local numbers, letters, total = {}, {}, 0

local function fibonacci(n)
  return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2)
end

local function descending(a, b)
  return a > b
end

local squares = setmetatable({}, {
  __index = function(_, n)
    return n * n
  end,
})

for round = 1, rounds do
  for i = 1, #text do
    local byte = text:byte(i)
    letters[byte] = (letters[byte] or 0) + 1
    numbers[i] = (byte * round + squares[i]) % 1009
    total = total + math.max(numbers[i], byte) + math.floor(byte / 3)
  end
  table.sort(numbers, descending)
  for _, count in pairs(letters) do
    total = total + count % 7
  end
  total = total + numbers[1] + fibonacci(10) + select(2, text:find("l%a+y"))
end
print(total)
