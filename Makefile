PREFIX ?= /usr/local
FUZZ_SECONDS ?= 600
CORES := $(shell nproc)
BUILD = cmake --build --preset release --parallel $(CORES) --target
CTEST = ctest --output-on-failure --no-tests=error
PLUGIN_TESTS = live/test_spark_plugin.py long/test_plugin_as_guest.py
AIRFLOW = apache-airflow==3.3.2 apache-airflow-providers-apache-spark==6.3.4 pandas==2.3.3
# ThreadSanitizer before GCC 14 cannot start where addresses are randomised as widely as newer kernels do.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)

.PHONY: all configure spark hadoop hook plugin moto torch trainer demo check test test-long test-sparks \
	kubernetes test-kubernetes test-airflow sanitize sanitize-threads bench fuzz lint reference install package image clean

all: configure
	$(BUILD) pacer
	@if command -v javac >/dev/null; then scripts/plugin.sh; fi

configure:
	@scripts/packages.sh build
	@test -f build/build.ninja || cmake --preset release

spark:
	@scripts/spark.sh

hadoop:
	@scripts/hadoop.sh

kubernetes:
	@scripts/kubernetes.sh

hook: hadoop
	@scripts/hook.sh

plugin:
	@scripts/plugin.sh

moto:
	@scripts/moto.sh

torch: configure
	@scripts/packages.sh torch
	@grep -q pacer-train build/build.ninja || cmake --preset release

trainer: all torch
	$(BUILD) pacer-train
	@scripts/packages.sh package
	cd build && cpack -D CPACK_COMPONENTS_ALL=trainer -B trainer

demo: all spark
	@examples/demo.sh

# Most of these tests wait more than they compute, so two run on each core.
check: configure moto torch plugin
	@scripts/packages.sh postgres
	$(BUILD) all_tests pacer-train
	$(CTEST) --test-dir build --label-exclude 'live|long' --parallel $$((2 * $(CORES)))

test: check spark hook plugin
	@scripts/packages.sh browser
	$(CTEST) --test-dir build --label-regex live --parallel $(CORES)

test-long: all spark hook plugin moto
	@scripts/packages.sh roots
	$(CTEST) --test-dir build --label-regex long --parallel $(CORES)

# The one jar, on the oldest Spark that it serves, on 3.5 and on 4.
test-sparks: all plugin
	@for version in 3.3.0 3.5.6 4.3.0; do \
		home=$$(scripts/spark.sh $$version) && echo "== $$home" && \
		(cd tests && PACER=$(CURDIR)/build/pacer SPARK_HOME=$$home python3 -B -m unittest -v $(PLUGIN_TESTS)) || exit 1; \
	done

test-kubernetes: kubernetes all spark plugin image
	@scripts/packages.sh postgres
	cd tests && kubernetes/cluster.sh with PACER=$(CURDIR)/build/pacer SPARK_HOME=$(CURDIR)/build/tools/spark \
		OLDER_SPARKS="$$(../scripts/spark.sh 3.3.0):$$(../scripts/spark.sh 3.5.6)" python3 -B -m unittest -v kubernetes/test_*.py

# The package is installed as a user's is, and not read from python/.
test-airflow: all spark plugin
	@venv=$$(scripts/venv.sh airflow $(AIRFLOW)) && rm -rf build/python && \
		$$venv/bin/pip install --quiet --target build/python ./python && cd tests && \
		PATH=$$venv/bin:$$PATH PYTHONPATH=$(CURDIR)/build/python PACER=$(CURDIR)/build/pacer SPARK_HOME=$(CURDIR)/build/tools/spark \
		python -B -m unittest -v in_airflow/test_*.py

sanitize: moto torch
	@scripts/packages.sh postgres
	cmake --preset debug
	cmake --build --preset debug --parallel $(CORES) --target all_tests pacer-train
	$(CTEST) --test-dir build/debug --label-exclude 'live|long'

sanitize-threads: moto
	@scripts/packages.sh build
	cmake --preset threads
	$(FIXED_ADDRESSES) cmake --build --preset threads --parallel $(CORES) --target pacer unit_tests
	$(FIXED_ADDRESSES) ctest --preset threads --parallel $(CORES)

bench: all spark plugin torch
	$(BUILD) pacer_bench pacer-train
	@scripts/packages.sh jdk postgres
	bench/run.py

fuzz:
	@scripts/packages.sh build fuzz
	cmake --preset fuzz
	cmake --build --preset fuzz --parallel $(CORES) --target all_fuzzers
	fuzz/run.sh $(FUZZ_SECONDS)

lint: torch
	@scripts/lint.sh

reference: all
	@for page in options settings json; do build/pacer manual $$page --config /dev/null >docs/reference/$$page.md; done

install: all plugin
	cmake --install build --prefix $(PREFIX)

package: all hook plugin
	@scripts/packages.sh package
	$(BUILD) package

image: package
	@scripts/image.sh

clean:
	rm -rf build
