-- Discards one batch of the conversations last used before `cutoff`, after skipping the oldest `skipped` of them.
-- Returns how many it discarded, and how many it kept because they have a running turn.
local cutoff, skipped, batch_size = unpack(ARGV)
local old = redis.call('ZRANGEBYSCORE', key('conversations', 'all'), '-inf', '(' .. cutoff, 'LIMIT', skipped, batch_size)
local running = 0
for _, conversation in ipairs(old) do
  if running_turn(conversation) then
    running = running + 1
  else
    discard(conversation)
  end
end
return { #old - running, running }
