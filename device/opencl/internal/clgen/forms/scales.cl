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

FORM bool isInf32(uint x) { return (x & ~FLOAT_SIGN) == FLOAT_INF; }
FORM bool isInf64(ulong x) { return (x & ~DOUBLE_SIGN) == DOUBLE_INF; }

// countSmall returns a float below 2^-96 as a multiple of the smallest subnormal.
FORM long countSmall(uint x) {
	uint magnitude = x & ~FLOAT_SIGN, up = max(magnitude >> 23, 1u) - 1;
	long count = (long)(magnitude - (up << 23)) << up;
	return x & FLOAT_SIGN ? -count : count;
}

// Every device adds exactly if either number is too large to notice a subnormal.
// Smaller ones are added as integers.
FORM uint add(uint x, uint y) {
	if (max(x & ~FLOAT_SIGN, y & ~FLOAT_SIGN) >= (127 - 96) << 23) return as_uint(as_float(x) + as_float(y));
	long sum = countSmall(x) + countSmall(y);
	if (sum == 0) return x & y & FLOAT_SIGN;
	return (sum < 0 ? FLOAT_SIGN : 0) | (abs(sum) < 1 << 24 ? (uint)abs(sum) : pack(abs(sum), -149));
}

FORM uint settleFloatNaN(uint result, uint x) { return isNaN(result) ? x | FLOAT_INF | FLOAT_QUIET : result; }

FORM uint dequantizeFloats(uint x, uint scale, uint zero, uint bias) {
	return settleFloatNaN(add(multiplyGroups(add(x, zero ^ FLOAT_SIGN), scale), bias), x);
}

FORM uint quantizeFloats(PARAMS(QuantizeParams), uint x, uint scale, uint zero, uint bias) {
	uint quotient = divideGroups(add(x, bias ^ FLOAT_SIGN), scale);
	if (p->DropsNaN && isNaN(quotient)) quotient = 0;
	if (p->Rounds) quotient = as_uint(rint(as_float(quotient))) | (quotient & FLOAT_SIGN);
	return settleFloatNaN(add(quotient, zero), x);
}

// A device that has doubles rounds them correctly, and keeps their subnormals.
#ifdef DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

FORM ulong settleDoubleNaN(double result, ulong x) { return isnan(result) ? x | 0x7ff8ul << 48 : as_ulong(result); }

FORM ulong dequantizeDoubles(ulong x, ulong scale, ulong zero, ulong bias) {
	return settleDoubleNaN((as_double(x) - as_double(zero)) * as_double(scale) + as_double(bias), x);
}

FORM ulong quantizeDoubles(PARAMS(QuantizeParams), ulong x, ulong scale, ulong zero, ulong bias) {
	double quotient = (as_double(x) - as_double(bias)) / as_double(scale);
	if (p->DropsNaN && isnan(quotient)) quotient = 0;
	return settleDoubleNaN((p->Rounds ? rint(quotient) : quotient) + as_double(zero), x);
}
#endif
