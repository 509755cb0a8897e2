// Each of these kernels reads a pixel into four floats, and writes those.

FORM float readUnorm(PARAMS(UnormReader), uint word) {
	float x = (float)(word & (uint)p->Mask);
	return fma(x, paramFloat(p->Reciprocal), x) * paramFloat(p->Unit);
}

FORM uint sortedShort(PARAMS(RecodeParams), int channel, ulong x) {
	return ((uint)(x >> 8 * tableByte(p->Sort, 4 * channel)) & 0xff) | ((uint)(x >> 8 * tableByte(p->Sort, 4 * channel + 1)) & 0xff) << 8;
}

#define CHANNELS(f) (float4)(f(0), f(1), f(2), f(3))
#define OF_SHORT(i) readUnorm(&p->From[i], x)
#define OF_WORD(i) readUnorm(&p->From[i], x >> 8 * tableByte(p->From[i].Bytes, 0))
#define OF_LONG(i) readUnorm(&p->From[i], sortedShort(p, i, x))
#define OF_HALVES(i) as_float(halfToFloat(sortedShort(p, i, x)))

FORM float4 readShort(PARAMS(RecodeParams), uint x) { return CHANNELS(OF_SHORT); }
FORM float4 readWord(PARAMS(RecodeParams), uint x) { return CHANNELS(OF_WORD); }
FORM float4 readLong(PARAMS(RecodeParams), ulong x) { return CHANNELS(OF_LONG); }
FORM float4 readHalves(PARAMS(RecodeParams), ulong x) { return CHANNELS(OF_HALVES); }

FORM uint writeLuma(float4 c, float largest) {
	return roundSmall(clampFloat(as_float(luma(as_uint(c.x), as_uint(c.y), as_uint(c.z))), 0.0f, 1.0f) * largest);
}

FORM uint writeUnorm(PARAMS(UnormWriter), float x) { return roundSmall(clampFloat(x, 0.0f, 1.0f) * paramFloat(p->Scale)) << (uint)p->Shift; }

FORM uint writeWord(PARAMS(RecodeParams), float4 c) {
	return writeUnorm(&p->To[0], c.x) | writeUnorm(&p->To[1], c.y) | writeUnorm(&p->To[2], c.z) | writeUnorm(&p->To[3], c.w) | (uint)p->Fill[0];
}

FORM ulong joinWords(PARAMS(RecodeParams), uint first, uint second) {
	ulong x = upsample(second, first), even = 0x00ff00ff00ff00fful;
	return (tableByte(p->Mix, 0) ? (x & even) << 8 | (x >> 8 & even) : x) | upsample((uint)p->Fill[1], (uint)p->Fill[0]);
}

FORM ulong writeLong(PARAMS(RecodeParams), float4 c) {
	return joinWords(p, writeUnorm(&p->To[0], c.x) | writeUnorm(&p->To[1], c.y), writeUnorm(&p->To[2], c.z) | writeUnorm(&p->To[3], c.w));
}

FORM ulong writeHalves(PARAMS(RecodeParams), float4 c) {
	uint4 bits = as_uint4(c);
	return joinWords(p, floatToHalf(bits.x) | floatToHalf(bits.y) << 16, floatToHalf(bits.z) | floatToHalf(bits.w) << 16);
}

FORM uint recodeUnorms16ToLuma8(PARAMS(RecodeParams), uint x) { return writeLuma(readShort(p, x), 255.0f); }
FORM uint recodeUnorms16ToLuma16(PARAMS(RecodeParams), uint x) { return writeLuma(readShort(p, x), 65535.0f); }
FORM uint recodeUnorms16ToUnorms16(PARAMS(RecodeParams), uint x) { return writeWord(p, readShort(p, x)); }
FORM uint recodeUnorms16ToUnorms32(PARAMS(RecodeParams), uint x) { return writeWord(p, readShort(p, x)); }
FORM ulong recodeUnorms16ToUnorms64(PARAMS(RecodeParams), uint x) { return writeLong(p, readShort(p, x)); }
FORM ulong recodeUnorms16ToHalves(PARAMS(RecodeParams), uint x) { return writeHalves(p, readShort(p, x)); }
FORM uint3 recodeUnorms16ToFloats(PARAMS(RecodeParams), uint x) { return as_uint3(readShort(p, x).xyz); }

FORM uint recodeUnorms32ToLuma8(PARAMS(RecodeParams), uint x) { return writeLuma(readWord(p, x), 255.0f); }
FORM uint recodeUnorms32ToLuma16(PARAMS(RecodeParams), uint x) { return writeLuma(readWord(p, x), 65535.0f); }
FORM uint recodeUnorms32ToUnorms16(PARAMS(RecodeParams), uint x) { return writeWord(p, readWord(p, x)); }
FORM uint recodeUnorms32ToUnorms32(PARAMS(RecodeParams), uint x) { return writeWord(p, readWord(p, x)); }
FORM ulong recodeUnorms32ToUnorms64(PARAMS(RecodeParams), uint x) { return writeLong(p, readWord(p, x)); }
FORM ulong recodeUnorms32ToHalves(PARAMS(RecodeParams), uint x) { return writeHalves(p, readWord(p, x)); }
FORM uint3 recodeUnorms32ToFloats(PARAMS(RecodeParams), uint x) { return as_uint3(readWord(p, x).xyz); }

FORM uint recodeUnorms64ToLuma8(PARAMS(RecodeParams), ulong x) { return writeLuma(readLong(p, x), 255.0f); }
FORM uint recodeUnorms64ToLuma16(PARAMS(RecodeParams), ulong x) { return writeLuma(readLong(p, x), 65535.0f); }
FORM uint recodeUnorms64ToUnorms16(PARAMS(RecodeParams), ulong x) { return writeWord(p, readLong(p, x)); }
FORM uint recodeUnorms64ToUnorms32(PARAMS(RecodeParams), ulong x) { return writeWord(p, readLong(p, x)); }

FORM uint recodeHalvesToLuma8(PARAMS(RecodeParams), ulong x) { return writeLuma(readHalves(p, x), 255.0f); }
FORM uint recodeHalvesToLuma16(PARAMS(RecodeParams), ulong x) { return writeLuma(readHalves(p, x), 65535.0f); }
FORM uint recodeHalvesToUnorms16(PARAMS(RecodeParams), ulong x) { return writeWord(p, readHalves(p, x)); }
FORM uint recodeHalvesToUnorms32(PARAMS(RecodeParams), ulong x) { return writeWord(p, readHalves(p, x)); }

FORM uint recodePlanesToLuma8(PARAMS(RecodeParams), uint r, uint g, uint b) { return writeLuma(as_float4((uint4)(r, g, b, 0)), 255.0f); }
FORM uint recodePlanesToLuma16(PARAMS(RecodeParams), uint r, uint g, uint b) { return writeLuma(as_float4((uint4)(r, g, b, 0)), 65535.0f); }
FORM uint recodePlanesToUnorms16(PARAMS(RecodeParams), uint r, uint g, uint b, uint a) { return writeWord(p, as_float4((uint4)(r, g, b, a))); }
FORM uint recodePlanesToUnorms32(PARAMS(RecodeParams), uint r, uint g, uint b, uint a) { return writeWord(p, as_float4((uint4)(r, g, b, a))); }

FORM uint recodeFloatsToLuma8(PARAMS(RecodeParams), uint3 x) { return recodePlanesToLuma8(p, x.s0, x.s1, x.s2); }
FORM uint recodeFloatsToLuma16(PARAMS(RecodeParams), uint3 x) { return recodePlanesToLuma16(p, x.s0, x.s1, x.s2); }
FORM uint recodeFloatsToUnorms16(PARAMS(RecodeParams), uint3 x) { return recodePlanesToUnorms16(p, x.s0, x.s1, x.s2, 0); }
FORM uint recodeFloatsToUnorms32(PARAMS(RecodeParams), uint3 x) { return recodePlanesToUnorms32(p, x.s0, x.s1, x.s2, 0); }
