// CLAMP compares as signed lanes of the given type, which is how the parameters are stored.
#define CLAMP(type, x) (clamp(as_##type((u##type)(x ^ p->Flip)), as_##type((u##type)p->Low), as_##type((u##type)p->High)) - p->Flip)

FORM uint clamp8to8(PARAMS(ClampParams), uint x) { return CLAMP(char, x); }
FORM uint clamp8to16(PARAMS(ClampParams), uint x) { return CLAMP(short, x); }
FORM uint clamp8to32(PARAMS(ClampParams), uint x) { return CLAMP(int, x); }
FORM ulong clamp8to64(PARAMS(ClampParams), uint x) { return CLAMP(long, x); }
FORM uint clamp16to8(PARAMS(ClampParams), uint x) { return CLAMP(short, x); }
FORM uint clamp16to16(PARAMS(ClampParams), uint x) { return CLAMP(short, x); }
FORM uint clamp16to32(PARAMS(ClampParams), uint x) { return CLAMP(int, x); }
FORM ulong clamp16to64(PARAMS(ClampParams), uint x) { return CLAMP(long, x); }
FORM uint clamp32to8(PARAMS(ClampParams), uint x) { return CLAMP(int, x); }
FORM uint clamp32to16(PARAMS(ClampParams), uint x) { return CLAMP(int, x); }
FORM uint clamp32to32(PARAMS(ClampParams), uint x) { return CLAMP(int, x); }
FORM ulong clamp32to64(PARAMS(ClampParams), uint x) { return CLAMP(long, x); }
FORM uint clamp64to8(PARAMS(ClampParams), ulong x) { return CLAMP(long, x); }
FORM uint clamp64to16(PARAMS(ClampParams), ulong x) { return CLAMP(long, x); }
FORM uint clamp64to32(PARAMS(ClampParams), ulong x) { return CLAMP(long, x); }
FORM ulong clamp64to64(PARAMS(ClampParams), ulong x) { return CLAMP(long, x); }

FORM ulong integerToDouble(ulong x, bool isSigned) {
	if (x == 0) return 0;
	ulong sign = isSigned ? x & DOUBLE_SIGN : 0, magnitude = sign ? -x : x, up = clz(magnitude);
	// The significand's leading bit, and any carry, add to the exponent.
	return sign | (((1023 + 62 - up) << 52) + roundShift(magnitude << up, 11));
}

FORM uint byteToFloat(PARAMS(BiasParams), uint x) { return as_uint((float)as_int((x ^ (uint)p->Sign) - (uint)p->Sign)); }
FORM uint byteToHalf(PARAMS(BiasParams), uint x) { return floatToHalf(byteToFloat(p, x)); }
FORM uint byteToBFloat(PARAMS(BiasParams), uint x) { return floatToBFloat(byteToFloat(p, x)); }
FORM ulong byteToDouble(PARAMS(BiasParams), uint x) { return integerToDouble((x ^ p->Sign) - p->Sign, true); }
FORM uint shortToFloat(PARAMS(BiasParams), uint x) { return byteToFloat(p, x); }
FORM uint shortToHalf(PARAMS(BiasParams), uint x) { return byteToHalf(p, x); }
FORM uint shortToBFloat(PARAMS(BiasParams), uint x) { return byteToBFloat(p, x); }
FORM ulong shortToDouble(PARAMS(BiasParams), uint x) { return byteToDouble(p, x); }
FORM ulong intToDouble(PARAMS(BiasParams), uint x) { return byteToDouble(p, x); }

FORM uint intToFloat(PARAMS(IntParams), uint x) { return as_uint(p->Unsigned ? convert_float_rte(x) : convert_float_rte(as_int(x))); }
FORM uint intToHalf(PARAMS(IntParams), uint x) { return floatToHalf(intToFloat(p, x)); }

FORM uint intToBFloat(PARAMS(IntParams), uint x) {
	return floatToBFloat(intToFloat(p, (x + (uint)p->ExactOffset) >> 24 ? (uint)roundToOdd(x, 0xff) : x));
}

FORM ulong longToDouble(PARAMS(LongParams), ulong x) { return integerToDouble(x, !p->Unsigned); }

FORM uint longToFloat(PARAMS(LongParams), ulong x) {
	return doubleToFloat(&p->Narrow, longToDouble(p, (x + p->ExactOffset) >> 53 ? roundToOdd(x, 0x7ff) : x));
}

FORM uint floatToShort(PARAMS(BoundsParams), uint x) {
	float clamped = clampFloat(as_float(x), paramFloat(p->Low), paramFloat(p->High));
	return as_uint((int)(p->Rounder ? rint(clamped) : clamped));
}

FORM uint halfToShort(PARAMS(BoundsParams), uint x) { return floatToShort(p, halfToFloat(x)); }
FORM uint bfloatToShort(PARAMS(BoundsParams), uint x) { return floatToShort(p, x << 16); }
FORM uint floatToByte(PARAMS(BoundsParams), uint x) { return floatToShort(p, x); }
FORM uint halfToByte(PARAMS(BoundsParams), uint x) { return halfToShort(p, x); }
FORM uint bfloatToByte(PARAMS(BoundsParams), uint x) { return bfloatToShort(p, x); }

FORM uint saturateToInt(PARAMS(RangeParams), uint x, float whole) {
	if (isNaN(x)) return 0;
	if (as_float(x) >= paramFloat(p->Limit)) return (uint)p->Largest;
	whole = fmax(whole, paramFloat(p->Low));
	return whole < 0.0f ? (uint)(int)whole : (uint)whole;
}

FORM uint truncateFloatToInt(PARAMS(RangeParams), uint x) { return saturateToInt(p, x, trunc(as_float(x))); }
FORM uint roundFloatToInt(PARAMS(RangeParams), uint x) { return saturateToInt(p, x, rint(as_float(x))); }
FORM uint truncateHalfToInt(PARAMS(RangeParams), uint x) { return truncateFloatToInt(p, halfToFloat(x)); }
FORM uint roundHalfToInt(PARAMS(RangeParams), uint x) { return roundFloatToInt(p, halfToFloat(x)); }
FORM uint truncateBFloatToInt(PARAMS(RangeParams), uint x) { return truncateFloatToInt(p, x << 16); }
FORM uint roundBFloatToInt(PARAMS(RangeParams), uint x) { return roundFloatToInt(p, x << 16); }

// wholePart takes the bits of a double from 0 up to 2^64.
FORM ulong wholePart(ulong x, bool nearest) {
	uint exponent = (uint)(x >> 52);
	if (nearest && exponent < 1023 + 52) return roundShift(significandOf(x), min(1023 + 52 - exponent, 63u));
	return exponent < 1023 ? 0 : significandOf(x) << 11 >> (1023 + 63 - exponent);
}

FORM uint doubleToInt(PARAMS(BoundsParams), ulong x) {
	ulong magnitude = x & ~DOUBLE_SIGN;
	if (magnitude > DOUBLE_INF) return 0;
	if (x & DOUBLE_SIGN) return (uint)-wholePart(min(magnitude, p->Low & ~DOUBLE_SIGN), p->Rounder != 0);
	return (uint)wholePart(min(x, p->High), p->Rounder != 0);
}

FORM uint doubleToShort(PARAMS(BoundsParams), ulong x) { return doubleToInt(p, x); }
FORM uint doubleToByte(PARAMS(BoundsParams), ulong x) { return doubleToInt(p, x); }

FORM ulong saturateToLong(PARAMS(RangeParams), ulong x, bool nearest) {
	ulong magnitude = x & ~DOUBLE_SIGN;
	if (magnitude > DOUBLE_INF) return 0;
	if (x & DOUBLE_SIGN) return -wholePart(min(magnitude, p->Low & ~DOUBLE_SIGN), nearest);
	return x >= p->Limit ? p->Largest : min(wholePart(x, nearest), p->Largest);
}

FORM ulong truncateDoubleToLong(PARAMS(RangeParams), ulong x) { return saturateToLong(p, x, false); }
FORM ulong roundDoubleToLong(PARAMS(RangeParams), ulong x) { return saturateToLong(p, x, true); }
FORM ulong truncateFloatToLong(PARAMS(RangeParams), uint x) { return truncateDoubleToLong(p, floatToDouble(x)); }
FORM ulong roundFloatToLong(PARAMS(RangeParams), uint x) { return roundDoubleToLong(p, floatToDouble(x)); }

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
