-- Totals stay strings, since Lua rounds integers past 2^53.
local name, amount, lifetime_ms = unpack(ARGV)
local counter = key('counter', name)
if amount == '0' then
  return redis.call('GET', counter) or 0
end
if redis.call('SET', counter, amount, 'NX') then
  redis.call('PEXPIRE', counter, lifetime_ms)
  return amount
end
local outcome = redis.pcall('INCRBY', counter, amount)
if type(outcome) == 'table' then
  if not string.find(outcome.err, 'overflow') then
    return outcome
  end
  redis.call('SET', counter, '9223372036854775807', 'KEEPTTL')
end
return redis.call('GET', counter)
