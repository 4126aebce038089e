# The image of the Helm chart. The vendors' drivers are not in it: each node brings its own. See docs/helm.md.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /gauger
COPY scripts/lib/building.sh scripts/lib/packages.sh scripts/lib/
# A layer of its own, so that a change to the code installs nothing again.
RUN bash -c 'source scripts/lib/building.sh && install_build_packages "$BOOST"'
COPY scripts/build scripts/
COPY CMakeLists.txt CMakePresets.json LICENSE ./
COPY cmake cmake
COPY include include
COPY python python
COPY sim sim
COPY src src
COPY web web
RUN scripts/build -DGAUGER_TESTS=OFF && cmake --install build --component programs --strip --prefix /installed

FROM ${BASE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      ca-certificates libcctz2 libcrypt1 libcsv3 libcurl4 libfmt9 libncursesw6 libnghttp2-14 libpq5 \
      libprotobuf-lite32 libsqlite3-0 libssl3 libstdc++6 libyaml-cpp0.7 tzdata zlib1g \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 65532 --no-log-init --shell /usr/sbin/nologin --home-dir /tmp gauger
COPY --from=build /installed /usr/local
USER 65532
ENTRYPOINT ["gauger"]
