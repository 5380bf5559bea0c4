-- Adds to a counter and returns its total. Totals stay strings, because Lua rounds integers past 2^53.
local LARGEST_TOTAL = '9223372036854775807'
local name, amount, lifetime_ms = unpack(ARGV)
local counter = key('counter', name)
if amount == '0' then
  return redis.call('GET', counter) or 0
end

local was_created = redis.call('SET', counter, amount, 'NX')
if was_created then
  redis.call('PEXPIRE', counter, lifetime_ms)
  return amount
end

-- pcall returns an error as a table, where call would raise it.
local outcome = redis.pcall('INCRBY', counter, amount)
if type(outcome) == 'table' then
  if not string.find(outcome.err, 'overflow') then
    return outcome
  end
  redis.call('SET', counter, LARGEST_TOTAL, 'KEEPTTL')
end
return redis.call('GET', counter)
