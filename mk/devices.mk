PIXEL_PAIRS ?= 250

.PHONY: test-opencl test-opencl-kernels test-beam bench-devices

test-opencl-kernels: ## compare every OpenCL kernel, and scaling, with the CPU; fails without a driver
	go test ./device/opencl -count 1 -everything -skip 'PairsMatch'

test-opencl: ## the same, with every element pair, plain and scaled, and PIXEL_PAIRS pixel pairs
	go test ./device/opencl -count 1 -everything -pixel-pairs $(PIXEL_PAIRS) -timeout 2h

# The build fetches what the test needs of the command, while there is a network.
test-beam: ## run the Beam example on Prism, off the network; needs unshare and ip
	go build -o /dev/null ./cmd/bufcast
	go test -C examples/beam -count 1 -exec $(CURDIR)/examples/beam/offline .

bench-devices: ## compare the CPU device with direct calls and with one core; needs idle cores
	go test ./device -run '^$$' -bench 'AgainstDirect|TwoCores'
