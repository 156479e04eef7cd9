# The mhics server. From the root of the source tree:
#   docker build --file deploy/Dockerfile --tag mhics .

FROM debian:12-slim AS build
RUN apt-get update && apt-get install --yes --no-install-recommends \
      build-essential cmake file ninja-build pkg-config protobuf-compiler protobuf-compiler-grpc \
      libabsl-dev libboost-dev libcivetweb-dev libcli11-dev libgrpc++-dev libjemalloc-dev \
      libpq-dev libprotobuf-dev librocksdb-dev libspdlog-dev libssl-dev libutf8proc-dev \
      libxxhash-dev libyaml-dev nlohmann-json3-dev prometheus-cpp-dev rapidjson-dev \
      zlib1g-dev \
    && rm -rf /var/lib/apt/lists/*
COPY . /source
RUN cmake -S /source -B /build -G Ninja -DMHICS_BUILD_TESTS=OFF \
    && cmake --build /build --parallel "$(nproc)" --target package

FROM debian:12-slim
COPY --from=build /build/packages/mhics_*.deb /tmp/
# A fixed id keeps a volume readable by later images.
RUN groupadd --gid 7411 mhics \
    && useradd --uid 7411 --gid 7411 --home-dir /var/lib/mhics --shell /usr/sbin/nologin mhics \
    && apt-get update && apt-get install --yes --no-install-recommends /tmp/mhics_*.deb \
    && rm -rf /tmp/mhics_*.deb /var/lib/apt/lists/*
COPY deploy/docker/mhics.yaml /etc/mhics/mhics.yaml
ENV MHICS_CONFIG=/etc/mhics/mhics.yaml
USER 7411:7411
WORKDIR /var/lib/mhics
VOLUME /var/lib/mhics
EXPOSE 7411 7412
ENTRYPOINT ["mhics"]
CMD ["serve"]
