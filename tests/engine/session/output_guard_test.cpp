#include "engine/session/output_guard.h"

#include "engine/core/text.h"
#include "engine/session/session_pack.h"
#include "tests/support/files.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class OutputGuardTest : public QObject {
    Q_OBJECT

    std::optional<Folder> folder_;

    std::filesystem::path at(const std::string& name) const { return *folder_ / name; }
    std::string load(const std::string& name, const std::string& member = {}) const {
        return "load(" + quotedText(at(name).string()) + (member.empty() ? "" : ", " + quotedText(member)) + ")";
    }

    static OutputGuard guardOf(Sheet sheet) {
        OutputGuard guard;
        guard.protectLoadedBy(sheet.worksheet(), sheet.evaluation());
        return guard;
    }
    static std::string verdictOf(const Status& claim) { return claim ? "allowed" : claim.error().message; }

    std::string verdictOnSaving(const Sheet& sheet, const std::vector<std::string>& names, const std::string& file) {
        std::map<std::string, Tensor> tensors;
        for (const std::string& name : names) tensors.emplace(name, sheet.tensor(name));
        return verdictOf(guardOf(sheet).claimTensors(at(file), tensors));
    }

private Q_SLOTS:
    void init() {
        const Folder& folder = folder_.emplace();
        const std::string array = npyFile("|u1", "(1,)", "\1");
        for (const char* name : {"dumps", "model"}) std::filesystem::create_directory(at(name));
        for (const char* name : {"a.npy", "b.npy", "dumps/c.npy", "dumps/d.npy"}) folder.write(name, array);
        folder.write("one.npz", zipFile({{"arr_0.npy", array}}));
        folder.write("two.npz", zipFile({{"u.npy", array}, {"v.npy", array}}));
        folder.write("model/m.safetensors.index.json", "{\"weight_map\": {\"w\": \"1.safetensors\"}}");
        folder.write("model/1.safetensors",
                     safetensorsFile("{\"w\":{\"dtype\":\"U8\",\"shape\":[1],\"data_offsets\":[0,1]}}", "\1"));
    }

    void anInputIsKnownUnderEveryName() {
        std::filesystem::create_symlink("a.npy", at("soft"));
        std::filesystem::create_hard_link(at("a.npy"), at("hard"));
        std::filesystem::create_directory_symlink(".", at("here"));
        OutputGuard guard = guardOf({load("a.npy")});
        for (const char* name : {"a.npy", "./a.npy", "dumps/../a.npy", "soft", "hard", "here/here/a.npy"})
            VERIFY_HAS(verdictOf(guard.claim(at(name))), "would replace the input " + at("a.npy").string());
        QVERIFY(!guardOf({load("soft")}).claim(at("a.npy")));
        QVERIFY(guard.claim(at("b.npy")));
    }

    void whatIsLoadedThroughAnInputIsOneToo() {
        OutputGuard guard = guardOf({load("dumps", "c"), load("model", "w"), load("two.npz/u.npy")});
        for (const char* name : {"dumps/d.npy", "model/1.safetensors", "model/m.safetensors.index.json", "two.npz"})
            QVERIFY2(!guard.claim(at(name)), name);
        QVERIFY(guard.claim(at("dumps/new.npy")));
    }

    void theInputsOfFailedLinesAndOfViewsCount() {
        folder_->write("m.gguf", "GGUF\3");
        OutputGuard guard = guardOf({"unknown + " + load("a.npy"), load("m.gguf"), load("absent.npy")});
        guard.protectComparedIn({.worksheet = {.folder = folder_->path()}, .view = "{\"file\": \"b.npy\"}"});
        for (const char* name : {"a.npy", "m.gguf", "b.npy"}) QVERIFY2(!guard.claim(at(name)), name);
        QVERIFY(guard.claim(at("absent.npy")));
    }

    void twoOutputsCannotShareAFile() {
        std::filesystem::create_symlink("new.png", at("dangling"));
        std::filesystem::create_hard_link(at("a.npy"), at("hard"));
        OutputGuard guard;
        QVERIFY(guard.claim(at("new.png")));
        QVERIFY(guard.claim(at("a.npy")));
        for (const char* name : {"dumps/../new.png", "dangling", "hard"})
            VERIFY_HAS(verdictOf(guard.claimSession(at(name))), "another output");
    }

    void onlyASessionReplacesItself() {
        RunControl control;
        folder_->write("w.py", "x = 1\n");
        QVERIFY(writeSession({}, at("s.json")));
        QVERIFY(writePack({}, at("p.stridepack"), control));
        std::filesystem::create_symlink("p.stridepack", at("p.stridescope"));
        const auto guardOfSheet = [&](const char* name) {
            OutputGuard guard;
            guard.protectSheet(at(name));
            return guard;
        };
        QVERIFY(guardOfSheet("s.json").claimSession(at("s.json")));
        QVERIFY(guardOfSheet("p.stridepack").claimSession(at("p.stridepack")));
        QVERIFY(!guardOfSheet("p.stridepack").claimSession(at("p.stridescope")));
        QVERIFY(!guardOfSheet("w.py").claimSession(at("w.py")));
        QVERIFY(!guardOfSheet("s.json").claim(at("s.json")));
        QVERIFY(!guardOfSheet("s.json").claimTensors(at("s.json"), {}));
    }

    void aTensorReplacesOnlyItsOwnFile() {
        std::filesystem::create_symlink("a.npy", at("link.npz"));
        const Sheet sheet{"a = " + load("a.npy"), "b = " + load("b.npy"), "r = (a + 1).T", "a[0] = 7",
                          "c = " + load("dumps", "c")};
        QCOMPARE(verdictOnSaving(sheet, {"a"}, "a.npy"), "allowed");
        QCOMPARE(verdictOnSaving(sheet, {"r"}, "a.npy"), "allowed");
        QCOMPARE(verdictOnSaving(sheet, {"c"}, "dumps/c.npy"), "allowed");
        VERIFY_HAS(verdictOnSaving(sheet, {"r"}, "b.npy"), "would replace the input");
        VERIFY_HAS(verdictOnSaving(sheet, {"c"}, "dumps/d.npy"), "would replace the input");
        VERIFY_HAS(verdictOnSaving(sheet, {"a"}, "link.npz"), "would replace the input");
    }

    void noMemberOfAnInputIsLost() {
        const Sheet sheet{"u = " + load("two.npz", "u"), "v = " + load("two.npz", "v") + " * 2",
                          "x = " + load("one.npz"), "w = " + load("model"), "y = w"};
        QCOMPARE(verdictOnSaving(sheet, {"u", "v", "x"}, "two.npz"), "allowed");
        VERIFY_HAS(verdictOnSaving(sheet, {"u"}, "two.npz"), "member \"v\" would be lost");
        QCOMPARE(verdictOnSaving(sheet, {"x"}, "one.npz"), "allowed");
        QCOMPARE(verdictOnSaving(sheet, {"w"}, "model/1.safetensors"), "allowed");
        VERIFY_HAS(verdictOnSaving(sheet, {"y"}, "model/1.safetensors"), "member \"w\" would be lost");
    }
};

STRIDESCOPE_SUITE(OutputGuardTest);

}  // namespace stridescope::testing

#include "output_guard_test.moc"
