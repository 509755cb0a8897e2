package resize

// Tier lets tests choose the kernels.
var Tier = &tier
