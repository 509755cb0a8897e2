FORM uint byteToFloat(PARAMS(SignParams), uint x) { return as_uint((float)as_int((x ^ (uint)p->Sign) - (uint)p->Sign)); }
FORM uint shortToFloat(PARAMS(SignParams), uint x) { return byteToFloat(p, x); }
FORM uint intToFloat(PARAMS(SignParams), uint x) { return as_uint(p->Sign ? convert_float_rte(as_int(x)) : convert_float_rte(x)); }

FORM uint saturateToInt(PARAMS(RangeParams), uint x, float whole) {
	if (isNaN(x)) return 0;
	if (as_float(x) >= paramFloat(p->Limit)) return (uint)p->Largest;
	whole = fmax(whole, paramFloat(p->Low));
	return whole < 0.0f ? (uint)(int)whole : (uint)whole;
}

FORM uint truncateToInt(PARAMS(RangeParams), uint x) { return saturateToInt(p, x, trunc(as_float(x))); }
FORM uint roundToInt(PARAMS(RangeParams), uint x) { return saturateToInt(p, x, rint(as_float(x))); }

FORM ulong clampLong(PARAMS(ClampParams), ulong x) {
	return as_ulong(clamp(as_long(x ^ p->Flip), as_long(p->Low), as_long(p->High))) - p->Flip;
}

FORM ulong longToDouble(PARAMS(LongParams), ulong x) {
	x = (x ^ p->Sign) - p->Sign;
	if ((x + p->ExactOffset) >> 53) x = roundToOdd(x, p->OddMask);
	if (x == 0) return 0;
	ulong sign = p->Sign ? x & DOUBLE_SIGN : 0, magnitude = sign ? -x : x, up = clz(magnitude);
	// The significand's leading bit, and any carry, add to the exponent.
	return sign | (((1023 + 62 - up) << 52) + roundShift(magnitude << up, 11));
}

// wholePart takes the bits of a double from 0 up to 2^64.
FORM ulong wholePart(ulong x, bool nearest) {
	uint exponent = (uint)(x >> 52);
	if (nearest && exponent < 1023 + 52) return roundShift(significandOf(x), min(1023 + 52 - exponent, 63u));
	return exponent < 1023 ? 0 : significandOf(x) << 11 >> (1023 + 63 - exponent);
}

FORM ulong saturateToLong(PARAMS(RangeParams), ulong x, bool nearest) {
	ulong magnitude = x & ~DOUBLE_SIGN;
	if (magnitude > DOUBLE_INF) return 0;
	if (x & DOUBLE_SIGN) return -wholePart(min(magnitude, p->Low & ~DOUBLE_SIGN), nearest);
	return x >= p->Limit ? p->Largest : min(wholePart(x, nearest), p->Largest);
}

FORM ulong truncateToLong(PARAMS(RangeParams), ulong x) { return saturateToLong(p, x, false); }
FORM ulong roundToLong(PARAMS(RangeParams), ulong x) { return saturateToLong(p, x, true); }

FORM uint nonZero8(PARAMS(NonZeroParams), uint x) { return (x & p->Mask) != 0; }
FORM uint nonZero16(PARAMS(NonZeroParams), uint x) { return nonZero8(p, x); }
FORM uint nonZero32(PARAMS(NonZeroParams), uint x) { return nonZero8(p, x); }
FORM ulong nonZero64(PARAMS(NonZeroParams), ulong x) { return (x & p->Mask) != 0; }

// IN_RUN compares as signed lanes, which is how the parameters are stored.
#define IN_RUN(type, x, first, count) (as_##type((u##type)(x - first)) < as_##type((u##type)count))

FORM bool reject8(PARAMS(RejectParams), uint x) { return IN_RUN(char, x, p->First[0], p->Count[0]) || IN_RUN(char, x, p->First[1], p->Count[1]); }
FORM bool reject16(PARAMS(RejectParams), uint x) { return IN_RUN(short, x, p->First[0], p->Count[0]) || IN_RUN(short, x, p->First[1], p->Count[1]); }
FORM bool reject32(PARAMS(RejectParams), uint x) { return IN_RUN(int, x, p->First[0], p->Count[0]) || IN_RUN(int, x, p->First[1], p->Count[1]); }
FORM bool reject64(PARAMS(RejectParams), ulong x) { return IN_RUN(long, x, p->First[0], p->Count[0]) || IN_RUN(long, x, p->First[1], p->Count[1]); }

FORM uint inRun8(PARAMS(InRunParams), uint x) { return IN_RUN(char, x, p->First, p->Count); }
FORM uint inRun16(PARAMS(InRunParams), uint x) { return IN_RUN(short, x, p->First, p->Count); }
FORM uint inRun32(PARAMS(InRunParams), uint x) { return IN_RUN(int, x, p->First, p->Count); }
FORM ulong inRun64(PARAMS(InRunParams), ulong x) { return IN_RUN(long, x, p->First, p->Count); }

FORM uint expandNibbles(PARAMS(NibbleParams), uint pair) { return tableByte(p->Codes, pair & 15) | tableByte(p->Codes, pair >> 4) << 8; }
FORM uint packNibbles(uint x) { return (x & 0x0f) | (x >> 4 & 0xf8) | (x >> 8 & 0x80); }

FORM ulong expandBits(uint eight) { return eight * 0x8040201008040201ul >> 7 & 0x0101010101010101ul; }
FORM uint packBits(ulong bytes) { return (uint)((bytes & 0x0101010101010101ul) * 0x8040201008040201ul >> 56); }
