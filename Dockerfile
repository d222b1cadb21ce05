FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
ENV UV_PROJECT_ENVIRONMENT=/opt/wirelearn UV_COMPILE_BYTECODE=1
# The libraries get a layer of their own, which a change to the code does not rebuild.
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-dev --extra team --no-install-project
COPY . .
RUN uv sync --locked --no-dev --extra team --no-editable

FROM python:3.13-slim
RUN useradd --create-home --uid 1000 wirelearn && install --directory --owner wirelearn /data
COPY --from=build /opt/wirelearn /opt/wirelearn
ENV PATH=/opt/wirelearn/bin:$PATH WIRELEARN_DATA_DIR=/data WIRELEARN_ACCOUNTS=true NUMBA_CACHE_DIR=/data/numba
USER wirelearn
WORKDIR /data
VOLUME /data
EXPOSE 8765
CMD ["wirelearn", "serve", "--host", "0.0.0.0", "--no-browser"]
