// Package device decides where conversions run. Packages codec and pixel start
// no goroutines; [CPU] spreads their work over the cores.
package device
