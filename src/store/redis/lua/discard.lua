local owner, id = unpack(ARGV)
return discard(owned(owner, id)) and 1 or 0
