-- Reads the turn `only`, or if that is absent one batch, the latest first.
-- Returns where the next batch begins, if there may be one, and the turns.
local owner, id, with_rows, from, batch, only = unpack(ARGV)
local conversation = owned(owner, id)
local running = settle_lease(conversation)

local listed, next_from = {}, false
if not only then
  listed = redis.call('ZREVRANGEBYSCORE', key('turns', conversation), from, '-inf', 'LIMIT', 0, batch)
  next_from = #listed == tonumber(batch) and '(' .. redis.call('ZSCORE', key('turns', conversation), listed[#listed])
elseif has_turn(conversation, only) then
  listed = { only }
end

local found = {}
for _, turn in ipairs(listed) do
  local body, feedback, steps, result_count =
    unpack(redis.call('HMGET', key('turn', turn), 'body', 'feedback', 'steps', 'results'))
  if body then
    local results = {}
    for position = 1, with_rows == '1' and tonumber(result_count) or 0 do
      results[position] = redis.call('HGET', key('turn', turn), 'result:' .. position - 1)
    end
    table.insert(found, { body, feedback, turn == running and 1 or 0, steps, results })
  end
end
return { next_from, found }
