-- The prelude has read the store.
return 1
