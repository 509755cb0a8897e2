// A function with the name of a kernel is one lane of that kernel, whose portable
// form in internal/kernel defines the result. Lanes are bits, never floats.

#pragma OPENCL FP_CONTRACT OFF

// Parameters have the names that they have in Go. params.go declares them.
#define PARAMS(type) __constant type *p
#define FORM static inline

#define FLOAT_SIGN 0x80000000u
#define FLOAT_INF 0x7f800000u
#define FLOAT_QUIET 0x00400000u
#define DOUBLE_SIGN 0x8000000000000000ul
#define DOUBLE_INF 0x7ff0000000000000ul

// Buffers are private arrays of words. Every index is a constant, so they end
// up in registers. They start as zeros, and each lane is put once.
#define GET8(b, i) (b[(i) / 4] >> (i) % 4 * 8 & 0xff)
#define GET16(b, i) (b[(i) / 2] >> (i) % 2 * 16 & 0xffff)
#define GET32(b, i) b[i]
#define GET64(b, i) ((ulong)b[2 * (i) + 1] << 32 | b[2 * (i)])
#define GET96(b, i) (uint3)(b[3 * (i)], b[3 * (i) + 1], b[3 * (i) + 2])
#define PUT8(b, i, x) b[(i) / 4] |= ((uint)(x) & 0xff) << (i) % 4 * 8
#define PUT16(b, i, x) b[(i) / 2] |= ((uint)(x) & 0xffff) << (i) % 2 * 16
#define PUT32(b, i, x) b[i] = (x)
#define PUT64(b, i, x) { ulong wide = (x); b[2 * (i)] = (uint)wide; b[2 * (i) + 1] = (uint)(wide >> 32); }
#define PUT96(b, i, x) { uint3 three = (x); b[3 * (i)] = three.s0; b[3 * (i) + 1] = three.s1; b[3 * (i) + 2] = three.s2; }

// loadWord and storeWord move the part of a word that lies in the first size
// bytes. They serve the end of a row, and rows that are not aligned.
__attribute__((noinline)) static uint loadWord(__global const uchar *from, int size) {
	uint word = 0;
	for (int i = 0; i < size && i < 4; i++) word |= (uint)from[i] << 8 * i;
	return word;
}

__attribute__((noinline)) static void storeWord(__global uchar *to, int size, uint word) {
	for (int i = 0; i < size && i < 4; i++) to[i] = (uchar)(word >> 8 * i);
}

FORM float paramFloat(ulong param) { return as_float((uint)param); }

// tableByte selects from two constants, which is cheaper than a load.
FORM uint tableByte(__constant ulong *table, uint i) {
	return (uint)((i & 8 ? table[1] : table[0]) >> (i & 7) * 8) & 0xff;
}

FORM uint tableShort(__constant ulong *table, uint i) {
	return (uint)((i & 4 ? table[1] : table[0]) >> (i & 3) * 16) & 0xffff;
}

FORM bool isNaN(uint x) { return (x & ~FLOAT_SIGN) > FLOAT_INF; }

// roundShift divides by 2^shift, for a shift of 1 to 63, ties to even.
FORM ulong roundShift(ulong x, uint shift) {
	ulong kept = x >> shift, dropped = x << (64 - shift);
	return kept + ((dropped | (kept & 1)) > DOUBLE_SIGN);
}

FORM ulong roundToOdd(ulong x, ulong mask) { return (x | ((x & mask) + mask)) & ~mask; }

// clampFloat gives 0 for NaN.
FORM float clampFloat(float x, float low, float high) { return x > high ? high : x > low ? x : x <= low ? low : 0.0f; }

// roundSmall rounds a number below 2^22 to the nearest integer, ties to even.
FORM uint roundSmall(float x) { return as_uint(x + 0x3p22f) - as_uint(0x3p22f); }
