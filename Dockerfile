FROM python:3.11-slim AS wheel
WORKDIR /src
COPY pyproject.toml README.md LICENSE ./
COPY knotfold_tool knotfold_tool
COPY onnx_models onnx_models
RUN pip wheel --no-deps --wheel-dir /wheel .

FROM python:3.11-slim
# Nextflow needs ps to collect task metrics.
RUN apt-get update && apt-get install -y --no-install-recommends procps && rm -rf /var/lib/apt/lists/*
# ONNX Runtime is pinned, as in conda/meta.yaml: predictions differ slightly between its versions.
# The kernels are compiled into the image, also for other processors, so that no job has to compile them.
RUN --mount=from=wheel,source=/wheel,target=/wheel \
    pip install --no-cache-dir "$(echo /wheel/*.whl)[energy]" onnxruntime==1.26.0 viennarna==2.7.2 \
    && knotfold-tool warmup --portable
RUN useradd --create-home knotfold
USER knotfold
WORKDIR /data
# No ENTRYPOINT: Galaxy and Nextflow start a shell in the container.
CMD ["knotfold-tool", "--help"]
