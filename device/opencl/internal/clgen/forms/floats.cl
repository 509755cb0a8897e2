// Doubles and subnormals are worked out in integers, because many GPUs have no
// doubles and flush subnormals.

FORM uint halfToFloat(uint h) {
	uint sign = (h & 0x8000) << 16, shifted = (h & 0x7fff) << 13;
	if (shifted > 0x7c00 << 13) return sign | FLOAT_INF | FLOAT_QUIET | shifted;
	if (shifted == 0x7c00 << 13) return sign | FLOAT_INF;
	if (shifted < 0x0400 << 13) return sign | as_uint((float)(h & 0x3ff) * 0x1p-24f);
	return sign | (shifted + ((127 - 15) << 23));
}

FORM uint floatToHalf(uint x) {
	uint sign = x >> 16 & 0x8000, magnitude = x & ~FLOAT_SIGN;
	if (magnitude > FLOAT_INF) return sign | 0x7e00 | (x >> 13 & 0x3ff);
	if (magnitude < (127 - 14) << 23) return sign | (as_uint(as_float(magnitude) + 0.5f) & 0xffff);
	return sign | min((magnitude - ((127 - 15) << 23) + 0xfff + (x >> 13 & 1)) >> 13, 0x7c00u);
}

FORM uint floatToBFloat(uint x) { return (isNaN(x) ? x | FLOAT_QUIET : x + 0x7fff + (x >> 16 & 1)) >> 16; }
FORM uint halfToBFloat(uint h) { return floatToBFloat(halfToFloat(h)); }
FORM uint bfloatToHalf(uint b) { return floatToHalf(b << 16); }

FORM ulong floatToDouble(uint x) {
	ulong sign = (ulong)(x & FLOAT_SIGN) << 32;
	uint magnitude = x & ~FLOAT_SIGN;
	if (magnitude == 0) return sign;
	if (magnitude >= FLOAT_INF) return sign | DOUBLE_INF | (ulong)(isNaN(x) ? magnitude | FLOAT_QUIET : magnitude) << 29;
	uint up = max(clz(magnitude), 8u) - 8; // brings a subnormal's top bit to the exponent
	return sign | (((ulong)(magnitude << up) << 29) + ((ulong)(1023 - 127 - up) << 52));
}

FORM ulong significandOf(ulong x) { return (x & ((1ul << 52) - 1)) | 1ul << 52; }

FORM uint doubleToFloat(PARAMS(NarrowParams), ulong x) {
	ulong magnitude = roundToOdd(x, p->OddMask) & ~DOUBLE_SIGN;
	uint sign = (uint)(x >> 32) & FLOAT_SIGN, exponent = (uint)(magnitude >> 52);
	if (magnitude > DOUBLE_INF) return sign | FLOAT_INF | FLOAT_QUIET | (uint)(magnitude << 12 >> 41);
	if (exponent <= 1023 - 127) return sign | (uint)roundShift(significandOf(magnitude), min(30 + 1023 - 127 - exponent, 63u));
	return sign | (uint)min(roundShift(magnitude - ((1023ul - 127) << 52), 29), (ulong)FLOAT_INF);
}

FORM uint exponentToFloat(uint code) { return code << 23 | (code == 0 || code == 0xff ? FLOAT_QUIET : 0); }

FORM uint limit16(PARAMS(LimitParams), uint x) { return x - ((ushort)(x << 1) == (ushort)p->TwiceInf); }
FORM uint limit32(PARAMS(LimitParams), uint x) { return x - (x << 1 == (uint)p->TwiceInf); }
FORM ulong limit64(PARAMS(LimitParams), ulong x) { return x - (x << 1 == p->TwiceInf); }

FORM uint float8ToShort(PARAMS(Float8Decoder), uint code) {
	uint slot = min((code + 4) & 0x7f, 12u) + (code == 0x80 ? (uchar)p->NaNStep : 0);
	uint shifted = (uint)(as_int(code << 24) >> (16 + (uint)p->Shift)) & (ushort)p->Mask;
	return (shifted + (tableByte(p->Corrections[0], slot) | tableByte(p->Corrections[1], slot) << 8)) & 0xffff;
}

FORM uint float8ToFloat(PARAMS(Float8Decoder), uint code) { return float8ToShort(p, code) << 16; }

FORM uint shortToFloat8(PARAMS(Float8Encoder), uint x) {
	uint magnitude = x & 0x7fff;
	uint depth = clamp((int)(ushort)p->LowestNormal - (int)(magnitude >> (uint)p->MantissaBits), 0, 7);
	uint scaled = ((magnitude - tableShort(p->Base, depth)) & 0xffff) * tableShort(p->Factor, depth);
	uint code = min((scaled + 0x7fff + (scaled >> 16 & 1)) >> 16, (uint)(uchar)p->Overflow);
	if (magnitude > (ushort)p->Inf) code = (uchar)p->NaN;
	return code == (uchar)p->Unsigned ? code : code | (x >> 8 & 0x80);
}

FORM uint floatToFloat8(PARAMS(Float8Encoder), uint x) { return shortToFloat8(p, x >> 16 | ((x & 0xffff) != 0)); }
