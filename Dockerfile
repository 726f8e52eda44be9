FROM python:3.11-slim-bookworm

COPY requirements.txt /tmp/
RUN pip install --no-cache-dir --no-deps -r /tmp/requirements.txt

RUN --mount=target=/source pip install --no-cache-dir --no-deps /source \
    && useradd --uid 10001 --create-home bicmine \
    && install -d -o bicmine -m 700 /data /home/bicmine/.cache

USER bicmine
ENV BICMINE_HOME=/data
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["bicmine"]
CMD ["--help"]
