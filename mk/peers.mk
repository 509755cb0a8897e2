.PHONY: bench-peers bench-go-peers

bench-peers: ## install the peers, time them beside bufcast and write docs/performance.md; try ARGS=--help
	@python=$$(bench/peers/install $(PYTHON)) && \
		go run -C bench/peers . --root $(CURDIR) --scratch $(abspath $(SCRATCH)) --python "$$python" $(ARGS)

bench-go-peers: ## run Go benchmarks beside copy and the Go peers, for benchstat -col /by
	go test -C bench/peers ./gopeers -run '^$$' -bench . -count 6
