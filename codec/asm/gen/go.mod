module github.com/bufcast/bufcast/codec/asm/gen

go 1.26.0

require (
	github.com/mmcloughlin/avo v0.6.0
	github.com/bufcast/bufcast v0.0.0
	github.com/stretchr/testify v1.12.1
)

require (
	go.yaml.in/yaml/v3 v3.0.5 // indirect
	golang.org/x/mod v0.43.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/tools v0.53.0 // indirect
)

replace github.com/bufcast/bufcast => ../../..
