-- Discards one conversation, and returns whether it existed.
local owner, id = unpack(ARGV)
if discard(owned(owner, id)) then
  return 1
end
return 0
