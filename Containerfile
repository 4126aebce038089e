# The image of the Helm chart. The vendors' drivers are not in it: each node brings its own. See docs/helm.md.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /gauger
COPY scripts/lib/building.sh scripts/lib/packages.sh scripts/lib/
# A layer of its own, so that a change to the code installs nothing again.
RUN bash -c 'source scripts/lib/building.sh && install_build_packages "$BOOST"'
COPY scripts/build scripts/
COPY CMakeLists.txt CMakePresets.json ./
COPY cmake cmake
COPY include include
COPY python python
COPY sim sim
COPY src src
COPY web web
RUN scripts/build -DGAUGER_TESTS=OFF && strip build/bin/gauger build/bin/gauger-sampler

FROM ${BASE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      ca-certificates libcctz2 libcrypt1 libcsv3 libcurl4 libfmt9 libncursesw6 libnghttp2-14 libpq5 \
      libprotobuf-lite32 libsqlite3-0 libssl3 libstdc++6 libyaml-cpp0.7 tzdata zlib1g \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 65532 --no-log-init --shell /usr/sbin/nologin --home-dir /tmp gauger
COPY --from=build /gauger/build/bin/gauger /gauger/build/bin/gauger-sampler /usr/local/bin/
COPY --from=build /gauger/build/lib/gauger /usr/local/lib/gauger
COPY --from=build /gauger/build/share/gauger /usr/local/share/gauger
COPY LICENSE /usr/local/share/gauger/
USER 65532
ENTRYPOINT ["gauger"]
