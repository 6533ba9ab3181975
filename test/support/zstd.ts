const MAGIC = [0x28, 0xb5, 0x2f, 0xfd];

function blockHeader(size, type, isLast) {
  const header = Buffer.alloc(3);
  header.writeUIntLE((size << 3) | (type << 1) | Number(isLast), 0, 3);
  return header;
}

/** A zstd frame that stores each text as one raw block. */
export function storedFrame(...texts) {
  const blocks = texts.map((text) => Buffer.from(text));
  const body = blocks.flatMap((block, at) => [blockHeader(block.length, 0, at === blocks.length - 1), block]);
  return Buffer.concat([Buffer.from([...MAGIC, 0, 7 << 3]), ...body]);
}

/** A frame of `count` blocks, each four bytes that stand for 128 KiB of one letter. */
export function repeatedFrame(count, windowLog = 17, letter = 'x') {
  const block = (isLast) => [blockHeader(2 ** 17, 1, isLast), Buffer.from(letter)];
  const body = Array.from({ length: count }, (_, at) => block(at === count - 1)).flat();
  return Buffer.concat([Buffer.from([...MAGIC, 0, (windowLog - 10) << 3]), ...body]);
}
