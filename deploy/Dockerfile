# From the repository's root:
#   docker build -f deploy/Dockerfile --target web -t claimdesk-web .
#   docker build -f deploy/Dockerfile --target worker -t claimdesk-worker .

FROM python:3.15-slim AS base
ENV PYTHONUNBUFFERED=1 \
    PIP_NO_CACHE_DIR=1 \
    PIP_ROOT_USER_ACTION=ignore \
    CLAIMDESK_HOME=/data/home \
    HF_HOME=/data/huggingface
RUN useradd --uid 10001 --home-dir /data --create-home claimdesk
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY claimdesk claimdesk
ENTRYPOINT ["claimdesk"]

# The site, the scheduler and the retrieval workers, none of which needs the model stack.
FROM base AS web
RUN sed -i '/# The model stack/,/^]/{/^]/!d}' pyproject.toml \
    && pip install -c constraints.txt . \
    && ! pip show --quiet torch
USER 10001
WORKDIR /data
EXPOSE 8000
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]

# The model workers. On x86, torch's Linux wheel brings its own CUDA libraries.
FROM base AS worker
RUN pip install -c constraints.txt .
USER 10001
WORKDIR /data
CMD ["worker", "models"]
