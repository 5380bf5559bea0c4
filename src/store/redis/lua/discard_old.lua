-- Looks at one batch, past the `kept` oldest that earlier ones left. Returns how many it discarded and left.
local cutoff, kept, batch = unpack(ARGV)
local old = redis.call('ZRANGEBYSCORE', key('conversations', 'all'), '-inf', '(' .. cutoff, 'LIMIT', kept, batch)
local running = 0
for _, conversation in ipairs(old) do
  if settle_lease(conversation) then
    running = running + 1
  else
    discard(conversation)
  end
end
return { #old - running, running }
