"""Compressed logs, whole and damaged, and logs in other encodings."""
import gzip
import io
import json
import struct
import tarfile
import zlib

from formats_harness import (ANYTHING, EPOCH, FORMATS, MEBIBYTE, ZSTD_BLOCK, ZSTD_START, FormatTest,
                             gz, labels_of, large, numbered, of_kind, zstd, zstd_block)
from harness import json_lines

LOG = numbered(20)
LABELS = [f"e{i}" for i in range(20)]
# What `zstd -19` makes of LOG: a compressed block, and a checksum.
REAL_ZSTD = bytes.fromhex(
    "28b52ffd04682d0200e2420a11a0ab0385010a55074dd3c42e7df9c52918f88a3e9bcbe4b1387f744c2143e4"
    "f81a58416a634bb5ba13a810a8dd3f03b0636b10de11ea318d17da4e02ea0d0c20323d5c8cb6")


def inflated(data):
    """As much as a gzip member gives before its end or its first fault."""
    reader, text = zlib.decompressobj(31), b""
    for at in range(len(data)):
        try:
            text += reader.decompress(data[at:at + 1])
        except zlib.error:
            break
    return text


def unblocked(data, block):
    """The text in the start of a frame of raw blocks."""
    body = data[len(ZSTD_START):]
    return b"".join(body[at + 3:at + 3 + block] for at in range(0, len(body), block + 3))


def skippable(data, number=0):
    return struct.pack("<II", 0x184D2A50 + number, len(data)) + data


class Whole(FormatTest):
    def test_the_contents_tell_the_compression_and_not_the_name(self):
        named = io.BytesIO()
        with gzip.GzipFile("app.log", "wb", fileobj=named, mtime=1) as file:
            file.write(LOG)
        logs = {"plain.gz": LOG, "gzip.log": gz(LOG), "gzip.zst": gz(LOG), "zstd.gz": zstd(LOG),
                "real.zst": REAL_ZSTD, "named.gz": named.getvalue(),
                "stored.gz": gzip.compress(LOG, 0), "padded.gz": gz(LOG) + bytes(512),
                "open.gz": gz(LOG.rstrip()), "open.zst": zstd(LOG.rstrip()),
                "empty_members.gz": gz(b"") + gz(LOG[:50]) + gz(b"") + gz(LOG[50:]) + gz(b""),
                "bytes.gz": b"".join(gz(LOG[at:at + 1]) for at in range(len(LOG))),
                "bytes.zst": b"".join(zstd(LOG[at:at + 1]) for at in range(len(LOG))),
                "pzstd.zst": skippable(b"1234") + zstd(LOG[:9]) + skippable(b"") + zstd(LOG[9:]),
                "seekable.zst": REAL_ZSTD + skippable(b"a table", 14)}
        self.assertEqual(self.by_file(logs, status=0), dict.fromkeys(logs, (LABELS, [])))

    def test_an_empty_archive_is_an_empty_log(self):
        self.assertEqual(self.labels({"1.gz": gz(b""), "2.zst": zstd(b""), "3": LOG}), LABELS)

    def test_a_frame_may_end_where_a_buffer_does(self):
        logs = {}
        for size in (65535, 65536, 65537, 131072):
            text = LOG + b"\n" * (size - len(LOG))
            logs |= {f"{size}.gz": gz(text), f"{size}.zst": zstd(text, ZSTD_BLOCK)}
        self.assertEqual(self.by_file(logs, status=0), dict.fromkeys(logs, (LABELS, [])))

    def test_a_pipe_is_answered_before_its_archive_ends(self):
        packer = zlib.compressobj(wbits=31)
        packs = {b"": lambda text: packer.compress(text) + packer.flush(zlib.Z_SYNC_FLUSH),
                 ZSTD_START: zstd_block}
        for start, pack in packs.items():
            process = self.start("monitor", self.write("spec.gt", ANYTHING), "--verdicts",
                                 "--format", "json")
            process.stdin.buffer.write(start)
            for label in ("a", "b"):
                process.stdin.buffer.write(pack(json_lines(label).encode()))
                process.stdin.buffer.flush()
                self.assertEqual(json.loads(process.stdout.readline())["label"], label)

    def test_other_archives_are_named(self):
        tar = io.BytesIO()
        with tarfile.open(fileobj=tar, mode="w") as archive:
            member = tarfile.TarInfo("app.log")
            member.size = len(LOG)
            archive.addfile(member, io.BytesIO(LOG))
        for log, words in ((b"\xfd7zXZ\0\0\4", "xzcat"), (b"BZh91AY&SY\1\2", "bzcat"),
                           (b"BZh11AY&SY\xc1\2\x80\n\xe7", "bzcat"), (b"PK\3\4\x14\0", "unzip"),
                           (gz(gz(LOG)), "zcat"), (gz(zstd(LOG)), "archive"),
                           (gz(tar.getvalue()), "tar archive")):
            with self.subTest(words, start=log[:4]):
                self.assertIn(words, self.run_on(ANYTHING, log, status=2).stderr)


class Damaged(FormatTest):
    def assert_cuts(self, archive, unpack, first):
        logs = {f"{size}.log": archive[:size] for size in range(first, len(archive))}
        for name, (labels, errors) in self.by_file(logs).items():
            count = unpack(logs[name]).count(b"\n")
            self.assertEqual((labels, {each["line"] for each in errors}),
                             (LABELS[:count], {count + 1}), (name, errors))
            self.assertIn("cut short", errors[0]["message"])

    def test_gzip_cut_at_every_byte(self):
        self.assert_cuts(gz(LOG), inflated, 2)

    def test_zstd_cut_at_every_byte(self):
        self.assert_cuts(zstd(LOG, 50), lambda data: unblocked(data, 50)[:len(LOG)], 4)

    def test_a_compressed_block_cut_at_every_byte(self):
        logs = {f"{size}.log": zstd(LOG) + REAL_ZSTD[:size] for size in range(1, len(REAL_ZSTD))}
        for name, (labels, errors) in self.by_file(logs).items():
            self.assertIn((labels, len(errors)), [(LABELS, 1), (LABELS * 2, 1)], name)

    def test_a_cut_record_is_no_event_in_any_format(self):
        events = [{"conversation": "k", "label": f"e{i}x", "time": EPOCH + i} for i in range(4)]
        labels = [each["label"] for each in events]
        words = "".join(f"{each}\n" for each in labels)
        for name, (extension, render, options) in {
                **FORMATS, "words": ("txt", lambda _: words, [])}.items():
            data = render(events).encode()
            first = data.index(b"e1x")
            logs = {f"{size}.{extension}.zst": ZSTD_START + zstd_block(data[:size])
                    for size in range(first, len(data), 1 + len(data) // self.count // 2)}
            with self.subTest(name):
                for file, (found, errors) in self.by_file(logs, *options, "--order=given").items():
                    begun = sum(each.encode() in logs[file] for each in labels)
                    self.assertIn(found, [labels[:begun], labels[:begun - 1]], file)
                    self.assertTrue(any("cut short" in each["message"] for each in errors), file)

    def test_a_changed_byte_is_never_read_in_silence(self):
        for archive, first in ((gz(LOG), 10), (REAL_ZSTD, 6)):
            for bit in (1, 64):
                logs = {f"{at}.jsonl": zstd(LOG) * (archive is REAL_ZSTD)
                        + gz(LOG) * (archive is not REAL_ZSTD)
                        + archive[:at] + bytes([archive[at] ^ bit]) + archive[at + 1:]
                        for at in range(first, len(archive))}
                for name, (labels, errors) in self.by_file(logs).items():
                    self.assertEqual(labels[:len(LABELS)], LABELS, name)
                    self.assertTrue(errors or labels == LABELS * 2, name)

    def test_text_after_an_archive(self):
        for archive in (gz(LOG), REAL_ZSTD):
            self.assert_fault(archive + json_lines("late").encode(), LABELS, 21, "archive")

    def test_the_blocks_before_a_damaged_one_count(self):
        self.assert_fault(ZSTD_START + zstd_block(LOG) + b"\x0e\0\0x", LABELS, 21, "archive")

    def test_a_cut_archive_on_two_threads_and_in_a_pipe(self):
        archive = gz(numbered(self.count * 600))
        archive = archive[:len(archive) * 9 // 10]
        count = zlib.decompressobj(31).decompress(archive).count(b"\n")
        for run in (self.run_on(ANYTHING, archive, "--jobs", "2", status=2),
                    self.run_on(ANYTHING, {}, stdin=archive, status=2)):
            error, summary = run.findings
            self.assertEqual((error["line"], summary["events"]), (count + 1, count))


@large
class Bombs(FormatTest):
    def bomb(self, before, byte, mebibytes, after=b""):
        filling = zstd_block(byte, repeats=ZSTD_BLOCK) * (mebibytes * MEBIBYTE // ZSTD_BLOCK)
        return ZSTD_START + zstd_block(before) + filling + zstd_block(after, is_last=True)

    def test_a_long_line_costs_one_record(self):
        bomb = self.bomb(LOG + b'{"label":"', b"x", 64, b'"}\n' + LOG)
        self.assert_fault(bomb, LABELS * 2, 21, "16 MiB")

    def test_an_endless_record_is_given_up(self):
        logs = {"line": self.bomb(LOG + b'{"label":"', b"x", 100_000),
                "blanks": self.bomb(LOG, b" ", 100_000),
                "xes": self.bomb(b'<log xes.version="1"><trace><event><string value="', b"x", 9000)}
        for name, (labels, errors) in self.by_file(logs).items():
            self.assertEqual(labels, [] if name == "xes" else LABELS)
            self.assertIn("16 MiB", errors[0]["message"])
            self.assertIn("not read", errors[-1]["message"])


class Encodings(FormatTest):
    def test_characters_that_straddle_a_buffer(self):
        labels = [f"{'😀' * (i % 7)}é日{i}" for i in range(self.count * 60)]
        text = "label\n" + "\n".join(labels)
        for encoding in ("utf-16", "gb18030", "utf-8"):
            self.assertTrue(self.labels(text.encode(encoding), "--encoding", encoding) == labels)

    def test_a_file_that_needs_the_option_is_told_so(self):
        text = '{"label":"größe"}\n'
        xes = '<log xes.version="1"><event><string key="concept:name" value="größe"/></event></log>'
        for log in (text.encode("utf-16"), text.encode("utf-16-le"), text.encode("utf-16-be"),
                    text.encode("utf-32"), gz(text.encode("utf-16")), text.encode("cp1252"),
                    "label\ngröße\n".encode("cp1252"), "label=größe a=1\n".encode("cp1252"),
                    xes.encode("cp1252")):
            with self.subTest(log):
                run = self.run_on(ANYTHING, log, status=2)
                self.assertIn("--encoding", run.stderr + json.dumps(run.findings))

    def test_a_wrong_name(self):
        for name in ("klingon", "utf-16//IGNORE"):
            self.assertIn("does not know",
                          self.run_on(ANYTHING, LOG, "--encoding", name, status=2).stderr)

    def test_the_wrong_encoding_is_not_read_in_silence(self):
        text = "label\ngröße\nab\n"
        for saved, named in (("utf-16", "latin1"), ("utf-8-sig", "windows-1252"),
                             ("utf-8", "utf-16"), ("utf-16-be", "utf-16le")):
            with self.subTest(saved=saved, named=named):
                self.run_on(ANYTHING, text.encode(saved), "--encoding", named, status=2)

    def test_an_invalid_character_costs_one_record(self):
        for encoding, bad in (("cp1252", b"\x81"), ("utf-16le", b"\0\xd8"), ("utf-16le", b"\0\xdc"),
                              ("shift_jis", b"\x81")):
            with self.subTest(encoding, bad=bad):
                log = "label\na\nb".encode(encoding) + bad + "\nc\n".encode(encoding)
                self.assert_fault(log, ["a", "c"], 3, "--encoding", "--encoding", encoding)

    def test_half_a_character_at_the_end(self):
        run = self.run_on(ANYTHING, "label\na\nbc".encode("utf-16")[:-1], "--encoding", "utf-16",
                          "--verdicts", status=2)
        self.assertEqual(labels_of(run.findings), ["a"])
        self.assertEqual([each["line"] for each in of_kind(run.findings, "malformed")], [3])

    def test_joined_files_have_a_mark_each(self):
        self.assertEqual(self.labels(LOG.decode().encode("utf-16") * 2, "--encoding", "UTF-16"),
                         LABELS * 2)
