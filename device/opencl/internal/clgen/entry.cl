#define ALIGNED(pointer) (((size_t)(pointer) & 3) == 0)
#define SRC_WORDS (GROUP * SRC_BITS / 32)
#define DST_WORDS (GROUP * DST_BITS / 32)

// gatherWord returns four bytes, from the given one on, of count pixels that lie
// step bytes apart.
uint gatherWord(__global const uchar *src, int first, int count, long step) {
	const int size = (SRC_BITS + 7) / 8;
	uint word = 0;
#pragma unroll
	for (int i = 0; i < 4; i++) {
		int pixel = (first + i) / size;
		if (pixel < count) word |= (uint)src[pixel * step + (first + i) % size] << 8 * i;
	}
	return word;
}

// A work item converts GROUP elements of one row. A plan that can reject an
// element is launched twice: first to find the lowest group that holds one, then
// to write what lies before it and to fill in the rest of the report. The
// grid has TERMS numbers for each block, and the arguments after it are those of
// engine.Scales. In a source that is mirrored or transposed, srcStep is the bytes
// from one pixel of a row to the next, and in any other it is 0.
__kernel void convert_group(
	__global uchar *dst, long dstStart, long dstRowPitch, long dstSlicePitch,
	__global const uchar *src, long srcStart, long srcRowPitch, long srcSlicePitch, long srcStep,
	long width, __global uint *report, long searching,
	__global const TERM *grid, long firstBlock, long offset, long columns, long blockRows, long blockColumns, long across, long keepsInf
) {
	long group = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
	if (group * GROUP >= width) return;
	int count = (int)min(width - group * GROUP, (long)GROUP);
	src += srcStart + z * srcSlicePitch + y * srcRowPitch + group * (srcStep ? GROUP * srcStep : 4 * SRC_WORDS);
	dst += dstStart + z * dstSlicePitch + y * dstRowPitch + group * (4 * DST_WORDS);

	uint in[SRC_WORDS], out[DST_WORDS] = {0};
	if (srcStep) {
#pragma unroll
		for (int i = 0; i < SRC_WORDS; i++) in[i] = gatherWord(src, 4 * i, count, srcStep);
	} else if (count == GROUP && ALIGNED(src)) {
#pragma unroll
		for (int i = 0; i < SRC_WORDS; i++) in[i] = ((__global const uint *)src)[i];
	} else {
#pragma unroll
		for (int i = 0; i < SRC_WORDS; i++) in[i] = loadWord(src + 4 * i, (count * SRC_BITS + 7) / 8 - 4 * i);
	}

	TERM terms[GROUP * TERMS] = {0};
#ifdef SCALED
	// The divisions are made once for each run of elements that share a scale.
	long run = 0, block = 0;
#pragma unroll
	for (int i = 0; i < GROUP; i++, run--) {
		if (run == 0 && i < count) {
			long index = offset + group * GROUP + i, row = index / columns, column = index % columns;
			block = row / blockRows * across + column / blockColumns - firstBlock;
			run = min(blockColumns - column % blockColumns, columns - column);
		}
#pragma unroll
		for (int k = 0; k < TERMS; k++) terms[i * TERMS + k] = grid[block * TERMS + k];
	}
#endif

	int accepted = steps(out, in, terms, keepsInf);

#ifdef REJECTS
	if (searching) {
		if (accepted < count && (uint)group < report[0]) atomic_min(report, (uint)group);
		return;
	}
	if (group > report[0]) return;
	if (accepted < count) {
		count = report[1] = accepted;
#pragma unroll
		for (int i = 0; i < SRC_WORDS; i++) report[2 + i] = in[i];
	}
#endif

	if (count == GROUP && ALIGNED(dst)) {
#pragma unroll
		for (int i = 0; i < DST_WORDS; i++) ((__global uint *)dst)[i] = out[i];
	} else {
#if DST_BITS < 8
		// The rest of the last byte is zero. In place it holds a rejected element, which stays.
		int last = count * DST_BITS / 8, used = count * DST_BITS % 8;
		uint spare = used == 0 ? 0 : DST_BITS == 1 ? 0xff >> used : 0xf0, kept = spare && dst == src ? dst[last] & spare : 0;
#pragma unroll
		for (int i = 0; i < DST_WORDS; i++) if (i == last / 4) out[i] = (out[i] & ~(spare << last % 4 * 8)) | kept << last % 4 * 8;
#endif
#pragma unroll
		for (int i = 0; i < DST_WORDS; i++) storeWord(dst + 4 * i, (count * DST_BITS + 7) / 8 - 4 * i, out[i]);
	}
}
