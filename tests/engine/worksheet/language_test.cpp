#include <random>

#include "engine/functions/functions.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

/// Lines, and what NumPy 2 (or PyTorch, where NumPy has no such function) gives for them.
class LanguageTest : public QObject {
    Q_OBJECT

    using Cases = std::vector<std::pair<const char*, const char*>>;

    /// Each case is lines with " ; " between them, after `x = arange(6).reshape(2, 3)`.
    static void expect(const Cases& cases) {
        for (const auto& [lines, outcome] : cases) {
            std::vector<std::string> sheet{"x = arange(6).reshape(2, 3)"};
            for (const QString& line : QString::fromUtf8(lines).split(" ; ")) sheet.push_back(line.toStdString());
            QCOMPARE(QString::fromStdString(fmt::format("{} gives {}", lines, Sheet(sheet).outcome())),
                     QString::fromStdString(fmt::format("{} gives {}", lines, outcome)));
        }
    }

private Q_SLOTS:
    void plainValues() {
        expect({{"2**20 - 1", "1048575"},
                {"-2**2, 2**-1, 7 // -2, 7 % -2, -7.5 // 2, 1 / 0", "(-4, 0.5, -4, -1, -4.0, inf)"},
                {"0x10 + 1_000 + (1 << 4)", "1032"},
                {"2**64 - 1, 2**64", "(18446744073709551615, 18446744073709551616)"},
                {"r, c = x.shape ; (c,) * 2 + x.shape[::-1]", "(3, 3, 3, 2)"},
                {"n = 4 ; n += 1 ; n", "5"},
                {"sqrt(16)", "4.0"},
                {"x.ndim, x.size, x.size(1), x.numel(), len(x), x.dtype", "(2, 6, 3, 6, 2, int64)"},
                {"x.T.stride(), x.T.strides, x.T.is_contiguous()", "((1, 3), (8, 24), False)"},
                {"print(x.shape)  # comment", "(2, 3)"},
                {R"("a\t" + r'\n' + "\u00e9")", R"("a\x09\\né")"},
                {"größe = 1 ; größe", "1"}});
    }

    void numbersPastTheRangeOfAFloat() {
        const std::string zeros(400, '0');
        QCOMPARE(Sheet({fmt::format("0.{0}1, 1{0}e-5, 0.{0}1e+5, 1{0}, 1e-9{0}, 1e999", zeros)}).outcome(),
                 "(0.0, inf, 0.0, inf, 0.0, inf)");
    }

    void building() {
        expect({{"tensor([[1, 2.5]])", "float32 (1, 2) 1.0 2.5"},
                {"np.array([True, False])", "bool (2,) True False"},
                {"tensor([])", "float32 (0,)"},
                {"arange(5, 0, -2)", "int64 (3,) 5 3 1"},
                {"arange(0, 1, 0.5)", "float32 (2,) 0.0 0.5"},
                {"linspace(0, 1, 3)", "float32 (3,) 0.0 0.5 1.0"},
                {"np.zeros((1, 2), np.uint8)", "uint8 (1, 2) 0 0"},
                {"ones(*x.shape[:1], dtype='float16')", "float16 (2,) 1.0 1.0"},
                {"full((2,), 7)", "int64 (2,) 7 7"},
                {"torch.eye(2, 3, dtype=torch.int)", "int32 (2, 3) 1 0 0 0 1 0"},
                {"ones_like(x[0])", "int64 (3,) 1 1 1"},
                {"abs(randn(10**5, seed=1).mean()) < 0.01", "bool () True"},
                {"abs((randn(10**5) ** 2).mean() - 1) < 0.02", "bool () True"},
                {"rand(10**5, dtype=bfloat16).max() < 1", "bool () True"},
                {"(rand(9, seed=1) == rand(9, seed=2)).any()", "bool () False"}});
    }

    void views() {
        expect({{"x.transpose(0, 1)", "int64 (3, 2) 0 3 1 4 2 5"},
                {"x.transpose((0, 1))", "int64 (2, 3) 0 1 2 3 4 5"},
                {"x[None].movedim(0, -1).shape, x[None].swapaxes(0, 1).shape, x[None].mT.shape",
                 "((2, 3, 1), (2, 1, 3), (1, 3, 2))"},
                {"x[-1, ::-1, None, ...]", "int64 (3, 1) 5 4 3"},
                {"x[:, 5:]", "int64 (2, 0)"},
                {"None += 1 ; x[1, :]", "int64 (3,) 3 4 5"},
                {"x[:, -9:9:2**62]", "int64 (2, 1) 0 3"},
                {"x.flip(dims=[1])", "int64 (2, 3) 2 1 0 5 4 3"},
                {"np.expand_dims(x, (0, -1)).squeeze(0).shape", "(2, 3, 1)"},
                {"a, b = x.chunk(2, dim=1) ; b", "int64 (2, 1) 2 5"},
                {"x[:, :1].expand(-1, 2)", "int64 (2, 2) 0 0 3 3"},
                {"x.diagonal(1)", "int64 (2,) 1 5"},
                {"x.diagonal(-1)", "int64 (1,) 3"},
                {"x[0].unfold(0, 2, 1)", "int64 (2, 2) 0 1 1 2"},
                {"as_strided(x[1], (2,), (-2,), 2)", "int64 (2,) 2 0"},
                {"ones(1).view(uint8)", "uint8 (4,) 0 0 128 63"},
                {"x.reshape(3, -1, order='F')", "int64 (3, 2) 0 4 3 2 1 5"},
                {"x.ravel('F')", "int64 (6,) 0 3 1 4 2 5"},
                {"asfortranarray(x).stride()", "(1, 2)"},
                {"x.T.contiguous().stride()", "(2, 1)"},
                {"x.T.flat[1]", "int64 () 3"}});
    }

    void resultDtypes() {
        expect({{"u = x.astype(uint8) ; (u + 1).dtype, (u / 2).dtype, (u * 0.5).dtype, (u + x.astype(int8)).dtype",
                 "(uint8, float64, float64, int16)"},
                {"(x.half() + x.astype(int16)).dtype, (x.float() + x.int()).dtype, (x.astype(uint64) + x).dtype",
                 "(float32, float64, float64)"},
                {"b = x.bfloat16() ; (b * 2.0).dtype, (b + x.astype(int8)).dtype, (b + x.half()).dtype, (b + x).dtype",
                 "(bfloat16, bfloat16, float32, float64)"},
                {"(x.astype(float8_e5m2) + 1).dtype, sqrt(x.astype(int8)).dtype, sigmoid(x).dtype, ((x > 0) + 1).dtype",
                 "(float32, float16, float32, int64)"},
                {"(x > 0).sum().dtype, x.astype(uint8).sum().dtype, x.mean().dtype, x.half().sum().dtype",
                 "(int64, uint64, float64, float16)"},
                {"abs(tensor([-3], dtype=complex64))", "float32 (1,) 3.0"}});
    }

    void arithmetic() {
        expect({{"tensor([200], dtype=uint8) + 100", "uint8 (1,) 44"},
                {"tensor([200], dtype=uint8) < 300", "bool (1,) True"},
                {"tensor([2**63], dtype=uint64) > tensor([2**63 - 1])", "bool (1,) True"},
                {"-1 < tensor([0], dtype=uint64)", "bool (1,) True"},
                {"x[0] // 0", "int64 (3,) 0 0 0"},
                {"x[0] / 0", "float64 (3,) nan inf inf"},
                {"-x[1] % 4", "int64 (3,) 1 0 3"},
                {"(x[0] > 0) & ~(x[0] > 1)", "bool (3,) False True False"},
                {"tensor([nan, -1, 9, -0.0]).clamp(0, 5)", "float32 (4,) nan 0.0 5.0 -0.0"},
                {"x[1].astype(uint8).clip(-9, 4)", "uint8 (3,) 3 4 4"},
                {"select(tensor([nan, -0.0]), 1, 2)", "int64 (2,) 1 2"},
                {"x[0].masked_fill(x[0] > 0, 9)", "int64 (3,) 0 9 9"},
                {"x[0] / x.max()", "float64 (3,) 0.0 0.2 0.4"},
                {"tensor([1, nan]).min()", "float32 () nan"},
                {"full((4096,), 16, dtype=int8).sum()", "int64 () 65536"},
                {"zeros(0).all()", "bool () True"}});
    }

    void writes() {
        expect({{"x[1, 2] = 9", "int64 (2, 3) 0 1 2 3 4 9"},
                {"t = x.T ; t[0] = [7, 8] ; x", "int64 (2, 3) 7 1 2 8 4 5"},
                {"np.flip(diagonal(x, 1))[0] = 9", "int64 (2, 3) 0 1 2 3 4 9"},
                {"x.flat[-1] = 9.9", "int64 (2, 3) 0 1 2 3 4 9"},
                {"x[:, 1:] = x[:, :-1]", "int64 (2, 3) 0 0 1 3 3 4"},
                {"v = x[0] ; v += 10 ; x", "int64 (2, 3) 10 11 12 3 4 5"},
                {"x[x > 3] = -1", "int64 (2, 3) 0 1 2 3 -1 -1"},
                {"x[x < 2] += 10", "int64 (2, 3) 10 11 2 3 4 5"},
                {"x[tensor([True, False])] = 8", "int64 (2, 3) 8 8 8 3 4 5"},
                {"g = gather(5) ; g += 1", "int64 () 6"},
                {"g = name_axes(5) ; g + ones(1, dtype=int8)", "int64 (1,) 6"},
                {"old = x[0, 0] ; x[0, 0] = 5 ; old", "int64 () 0"},
                {"pair = x.chunk(2) ; x[1] = 0 ; pair[1]", "int64 (1, 3) 0 0 0"},
                {"x.flat[6] = 1 ; x[0] = zeros(2) ; x /= 2 ; x", "int64 (2, 3) 0 1 2 3 4 5"},
                {"f = zeros(1) ; f.view(int32)[0] = 0x40000000", "float32 (1,) 2.0"}});
    }

    void failures() {
        expect({{"x.permute(5)", "AxesLengthMismatch"},
                {"x.permute(0, 2)", "AxisOutOfBounds"},
                {"x.permute(1, -1)", "DuplicateAxis"},
                {"x[None].permute(0, 0, 3)", "AxisOutOfBounds"},
                {"x[2, 0, 0]", "CoordinateOutOfBounds"},
                {"x[1, 0, 0]", "CoordinateRankMismatch"},
                {"x.flat[6]", "IndexOutOfBounds"},
                {"x.T.view(6)", "NotViewable"},
                {"x.reshape(4, -1)", "InvalidShape"},
                {"zeros(-1)", "InvalidShape"},
                {"zeros(2**32, 2**32)", "InvalidShape"},
                {"zeros(2**70)", "InvalidShape"},
                {"tensor([[1], [2, 3]])", "InvalidShape"},
                {"zeros(2**40)", "CapacityExceeded"},
                {"zeros((1,) * 65)", "RankExceeded"},
                {"x + x.T", "ShapeMismatch"},
                {"x[0].expand(2, 3)[:, 0] = 1", "OverlappingWrite"},
                {"x.T.flatten()[0] = 1", "InvalidArgument"},
                {"x /= 2", "TypeMismatch"},
                {"x.astype(uint8) + 300", "InvalidArgument"},
                {"x ** -1", "InvalidArgument"},
                {"x.float() & 1", "TypeMismatch"},
                {"zeros(1, dtype=complex64) + 1", "TypeMismatch"},
                {"zeros(2.0)", "TypeMismatch"},
                {"x.astype('float33')", "UnsupportedDtype"},
                {"x @ x", "ShapeMismatch"},
                {"x[[0, 2]]", "IndexOutOfBounds"},
                {"x.sum(axis=2)", "AxisOutOfBounds"},
                {"x.backward()", "InvalidArgument"},
                {"assert x.ndim == 3", "AssertionFailed"},
                {"for i in range(3): x", "InvalidArgument"},
                {"0 < x < 1", "InvalidArgument"},
                {"x.flip(axs=0)", "InvalidArgument"},
                {"with_workers(x, 257)", "LimitExceeded"},
                {"(0,) * 2**40", "LimitExceeded"},
                {"x +", "SyntaxError"},
                {"'open", "SyntaxError"},
                {"x[]", "SyntaxError"},
                {"1 = x", "SyntaxError"},
                {"True += 1", "SyntaxError"},
                {"x.flat[tensor([True, False])] = 8", "InvalidArgument"},
                {"y", "UnknownName"},
                {"x.sqrtt()", "UnknownName"},
                {"load('absent.npy')", "FileError"}});
    }

    void noFunctionBreaksOnAnyKindOfArgument() {
        const std::vector<std::string> arguments{
            "x",    "x[:0]",  "x[0, 0]", "bands(x, depth=1)", "-1", "1", "2**63 - 1", "nan", "None", "'C'",
            "int8", "(1, 0)", "()"};
        std::vector<std::string> lines{"x = arange(6).reshape(2, 3)"};
        std::mt19937 random(1);
        for (const Function& function : functionTable()) {
            for (int round = 0; round < 20; ++round) {
                const Signature& signature = function.signatures[random() % function.signatures.size()];
                const std::string& first = arguments[random() % (round % 2 == 0 ? 4 : arguments.size())];
                const bool isMethod = signature.home == "Tensor" || signature.home == "ndarray";
                std::string call = isMethod ? fmt::format("({}).{}(*()", first, signature.name)
                                            : fmt::format("{}({}", signature.dottedName(), first);
                for (std::size_t more = random() % std::max<std::size_t>(signature.parameters.size(), 1); more > 0;
                     --more)
                    call += ", " + arguments[random() % arguments.size()];
                lines.push_back(call + ")");
                // A write that fails would fail the lines after it.
                if (round % 5 == 0) lines.emplace_back("x = arange(6).reshape(2, 3)");
            }
        }
        for (const Dialect dialect : kDialects) {
            const Sheet sheet(lines, {.dialect = dialect});
            for (const LineResultPtr& line : sheet.evaluation().lines()) {
                QVERIFY2(line->value || (!line->failure->operation.empty() && !line->failure->message.empty()),
                         line->text.c_str());
            }
        }
    }
};

STRIDESCOPE_SUITE(LanguageTest);

}  // namespace stridescope::testing

#include "language_test.moc"
