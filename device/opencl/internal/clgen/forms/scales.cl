// Scaling gives the bits of IEEE float32 arithmetic on any device. OpenCL lets a
// device flush subnormals and divide inexactly, so both are done in integers.

// unpack returns a significand of 24 bits for a magnitude that is finite and not
// zero. The exponent is biased, and below 1 for a subnormal.
FORM ulong unpack(uint magnitude, int *exponent) {
	int up = max((int)clz(magnitude) - 8, 0);
	*exponent = (int)(magnitude << up >> 23) - up;
	return (magnitude << up & 0x7fffff) | 0x800000;
}

// pack rounds significand * 2^power to a float. The significand has 25 to 62 bits.
FORM uint pack(ulong significand, int power) {
	int top = 63 - (int)clz(significand), exponent = top + power + 127;
	ulong rounded = roundShift(significand, min(top - 23 + max(1 - exponent, 0), 63));
	// The leading bit of what is rounded, and any carry, add to the exponent.
	return (uint)min(((ulong)max(exponent - 1, 0) << 23) + rounded, (ulong)FLOAT_INF);
}

FORM uint scaleInIntegers(uint x, uint scale, bool divides) {
	uint sign = (x ^ scale) & FLOAT_SIGN, a = x & ~FLOAT_SIGN, b = scale & ~FLOAT_SIGN;
	bool zero = a == 0 || b == (divides ? FLOAT_INF : 0), infinite = a == FLOAT_INF || b == (divides ? 0 : FLOAT_INF);
	if (isNaN(a) || isNaN(b) || (zero && infinite)) return x | FLOAT_INF | FLOAT_QUIET;
	if (zero || infinite) return sign | (zero ? 0 : FLOAT_INF);
	int exponentA, exponentB;
	ulong significandA = unpack(a, &exponentA), significandB = unpack(b, &exponentB);
	if (!divides) return sign | pack(significandA * significandB, exponentA + exponentB - 2 * (127 + 23));
	// A remainder sets the lowest bit, so that the quotient is not taken for a tie.
	ulong wide = significandA << 32, quotient = wide / significandB;
	return sign | pack(quotient | (quotient * significandB != wide), exponentA - exponentB - 32);
}

// Every device multiplies exactly if it flushes nothing, which a normal product shows.
FORM uint multiplyGroups(uint x, uint scale) {
	uint product = as_uint(as_float(x) * as_float(scale)), magnitude = product & ~FLOAT_SIGN;
	return magnitude > as_uint(FLT_MIN) && magnitude < FLOAT_INF ? product : scaleInIntegers(x, scale, false);
}

FORM uint divideGroups(uint x, uint scale) { return scaleInIntegers(x, scale, true); }
