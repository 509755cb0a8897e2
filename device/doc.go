// Package device decides where conversions run. Packages codec and pixel start
// no goroutines: [CPU] spreads their work over the cores, and package
// device/opencl runs it on a GPU. Both give the bits that a converter gives alone.
package device
