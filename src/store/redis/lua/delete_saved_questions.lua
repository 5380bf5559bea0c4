local owner, dataset = unpack(ARGV)
for _, id in ipairs(redis.call('ZRANGE', key('questions-of', owned(owner, dataset)), 0, -1)) do
  forget_question(id)
end
