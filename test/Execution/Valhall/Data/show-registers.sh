# Runs the instructions on standard input on one lane, and prints r0-r3.
# Any 64 bytes will do for the buffer.
inputs=$(dirname "$0")
{
  echo '.shader compute "main"'
  echo '.resource storage_buffer set=0 binding=0 table=1 index=0'
  echo '.program compute registers=32 thread_local_bytes=16'
  cat
  echo
  echo 'LEA_PKA.slot0.wait0 @r14:r15, 0x0, 0x1000000'
  echo 'STORE.i128.slot0.end @r0:r1:r2:r3, [r14:r15], offset:0'
} | nrun -engine=valhall -code=- -buffer=0.0="$inputs/words.comp" -dump=0.0=- "$inputs/words.comp" |
  od -An -tx4 -N16
