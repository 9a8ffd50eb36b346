FROM python:3.11-slim
# A Space runs as user 1000.
RUN useradd --create-home --uid 1000 user
COPY ordersum_hf-*.whl app.py /app/
RUN pip install --no-cache-dir "$(ls /app/*.whl)[serve]"
USER user
CMD ["python", "/app/app.py"]
