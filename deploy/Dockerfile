# One image for both services. From the project's root: docker build -f deploy/Dockerfile .
FROM python:3.13-slim AS build
# For example "[voice]" or "[local]".
ARG EXTRAS=""
RUN python -m venv /opt/sparring
COPY . /source
RUN /opt/sparring/bin/pip install --no-cache-dir -c /source/constraints.txt "/source${EXTRAS}"

FROM python:3.13-slim
COPY --from=build /opt/sparring /opt/sparring
RUN useradd --uid 10001 --create-home sparring \
    && install -d -o sparring -m 700 /var/lib/sparring
USER sparring
ENV PATH="/opt/sparring/bin:$PATH" SPARRING_HOME=/var/lib/sparring
VOLUME /var/lib/sparring
EXPOSE 8080 50051 50052
ENTRYPOINT ["sparring"]
CMD ["serve"]
